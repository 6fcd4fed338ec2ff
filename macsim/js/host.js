// The only way out of JavaScript. Each name is answered in `src/javascript/host.rs`.

function host(name, argument = null) {
  return JSON.parse(module.engine.callHost(name, JSON.stringify(argument)));
}

// Both end the process, so that no script can catch them and take them for an app's error.
const notModelled = (what) => host("fail", `not modelled: ${what}`.toWellFormed());
const bug = (error) => host("fail", `a fault in the simulator: ${error}\n${error?.stack}`.toWellFormed());

let doubts;

/** Whether `mac.json` listed this doubt when the process first asked. */
function hasDoubt(name) {
  doubts ??= host("doubts");
  return doubts.includes(name);
}

module.exports = { hasDoubt, host, notModelled, bug };
