// Each app's content, kept in this process until its file changes.
const { host } = require("../host.js");

const loaded = new Map();
const SCHEDULES = ["com.apple.iCal", "com.apple.reminders"];

/**
 * Calls `work(content, derived)` while no other process can, and saves the content if `writes`.
 * `derived` is a place for what was computed from this version of the content; a writer gets none.
 */
function withContent(id, writes, work) {
  const fresh = host("lockContent", id);
  if (fresh) loaded.set(id, { content: fresh, derived: new WeakMap() });
  const entry = loaded.get(id);
  try {
    return work(entry.content, writes ? null : entry.derived);
  } finally {
    // As in a real app, what a failed change has done so far stays done.
    if (writes) {
      entry.derived = new WeakMap();
      host("saveContent", entry.content);
    }
    if ((fresh || writes) && SCHEDULES.includes(id)) {
      require("../schedule/stores.js").writeFiles(id, entry.content, Boolean(fresh));
    }
    host("unlockContent");
  }
}

function replace(id, content) {
  withContent(id, true, (empty) => Object.assign(empty, content));
}

module.exports = { withContent, replace };
