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

// Returns each item's forms, or null if together they are over `limit` bytes.
function itemsOn(board, limit) {
  const items = [];
  let bytes = 0;
  for (const item of ObjC.unwrap(board.pasteboardItems) ?? []) {
    const forms = [];
    for (const kind of ObjC.deepUnwrap(item.types)) {
      const data = item.dataForType(kind);
      if (data.isNil()) continue;
      bytes += Number(data.length);
      if (bytes > limit) return null;
      forms.push({ kind, base64: ObjC.unwrap(data.base64EncodedStringWithOptions(0)) });
    }
    items.push(forms);
  }
  return items;
}

function itemOf(forms) {
  const item = $.NSPasteboardItem.alloc.init;
  for (const { kind, base64 } of forms) {
    item.setDataForType($.NSData.alloc.initWithBase64EncodedStringOptions(base64, 0), kind);
  }
  return item;
}

Object.assign(LOCAL_OPERATIONS, {
  clipboardChanges: () => Number(generalBoard().changeCount),
  clipboardTypes: () => ObjC.deepUnwrap(generalBoard().types),
  clipboardText: () => ObjC.unwrap(generalBoard().stringForType(PLAIN_TEXT)),
  // A clipboard with one of the `unread` types gives only its types. The answer is null if something
  // was copied meanwhile, as that has not been checked for them.
  clipboardItems(op) {
    const board = generalBoard();
    const changes = Number(board.changeCount);
    const types = ObjC.deepUnwrap(board.types) ?? [];
    if (!types.includes(PLAIN_TEXT) || types.some((type) => op.unread.includes(type))) return { types, items: [] };
    const text = ObjC.unwrap(board.stringForType(PLAIN_TEXT)) ?? null;
    const items = text === null ? null : itemsOn(board, op.limit);
    return Number(board.changeCount) === changes ? { types, text, items } : null;
  },
  restoreClipboard(op) {
    const board = generalBoard();
    const items = op.items.map(itemOf);
    board.clearContents;
    if (items.length > 0) board.writeObjects(nativeArray(items));
  },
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
