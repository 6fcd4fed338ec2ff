// The private call that turns the automatic appearance on or off. It must be bound by hand.
const { withDesktop } = require("../model/desktop.js");

function SLSSetAppearanceThemeSwitchesAutomatically(isOn) {
  withDesktop(true, (desktop) => Object.assign(desktop, { autoAppearance: isOn }));
}

module.exports = { bindable: { SLSSetAppearanceThemeSwitchesAutomatically } };
