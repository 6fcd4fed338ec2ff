// Loaded after bridge.js. The clipboard, the running apps, the automatic appearance and the
// standard additions, none of which needs the Automation permission.
"use strict";

const PLAIN_TEXT = "public.utf8-plain-text";

function additions() {
  const self = Application.currentApplication();
  self.includeStandardAdditions = true;
  return self;
}

const generalBoard = () => $.NSPasteboard.generalPasteboard;

Object.assign(LOCAL_OPERATIONS, {
  clipboardChanges: () => Number(generalBoard().changeCount),
  clipboardTypes: () => ObjC.deepUnwrap(generalBoard().types),
  clipboardText: () => ObjC.unwrap(generalBoard().stringForType(PLAIN_TEXT)),
  // The comparison is made here, so that nothing that someone else copied leaves the worker.
  setClipboard(op) {
    const board = generalBoard();
    // The same text is left as it is, with its formatting.
    if (ObjC.unwrap(board.stringForType(PLAIN_TEXT)) === op.text) return true;
    board.clearContents;
    board.setStringForType(op.text, PLAIN_TEXT);
    return ObjC.unwrap(board.stringForType(PLAIN_TEXT)) === op.text;
  },
  autoAppearance: () => $.NSUserDefaults.standardUserDefaults.boolForKey("AppleInterfaceStyleSwitchesAutomatically"),
  // No public call sets this, and macOS does not notice a change to the preference itself.
  setAutoAppearance(op) {
    $.NSBundle.bundleWithPath("/System/Library/PrivateFrameworks/SkyLight.framework").load;
    ObjC.bindFunction("SLSSetAppearanceThemeSwitchesAutomatically", ["void", ["bool"]]);
    $.SLSSetAppearanceThemeSwitchesAutomatically(op.on);
  },
  volume: () => additions().getVolumeSettings(),
  setVolume: (op) => additions().setVolume(null, op.settings),
  notify: (op) => additions().displayNotification(op.text, { withTitle: op.title }),
  runningApps() {
    turnRunLoop(RUN_LOOP_SECONDS);
    return ObjC.unwrap($.NSWorkspace.sharedWorkspace.runningApplications).map((app) => ({
      id: ObjC.unwrap(app.bundleIdentifier),
      name: ObjC.unwrap(app.localizedName),
      path: app.bundleURL.isNil() ? null : ObjC.unwrap(app.bundleURL.path),
      policy: Number(app.activationPolicy),
      active: Boolean(app.active),
      hidden: Boolean(app.hidden),
    }));
  },
});
