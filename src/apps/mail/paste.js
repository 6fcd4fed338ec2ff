// Loaded after bridge.js. Pastes into an app's window, and puts the clipboard back. It is one
// operation, so that nothing comes between the check of the focus and the key.
"use strict";

// Tells clipboard managers to keep no copy.
const TRANSIENT = "org.nspasteboard.TransientType";

// An item belongs to its pasteboard, and is emptied with it.
function copyOfItem(item) {
  const copy = $.NSPasteboardItem.alloc.init;
  for (const type of ObjC.deepUnwrap(item.types)) {
    const data = item.dataForType(type);
    if (!data.isNil()) copy.setDataForType(data, type);
  }
  return copy;
}

function putOnBoard(board, items) {
  board.clearContents;
  if (items.length > 0) board.writeObjects(nativeArray(items));
}

function hasFocus(events, op) {
  const process = events.processes.byName(op.process);
  if (!process.frontmost() || process.windows.at(0).name() !== op.title) return false;
  return process.attributes.byName("AXFocusedUIElement").value()?.role() === op.role;
}

LOCAL_OPERATIONS.paste = (op) => {
  const events = Application("com.apple.systemevents");
  const board = $.NSPasteboard.generalPasteboard;
  const before = (ObjC.unwrap(board.pasteboardItems) ?? []).map(copyOfItem);
  if (!hasFocus(events, op)) return false;
  const item = $.NSPasteboardItem.alloc.init;
  item.setStringForType(op.html, "public.html");
  item.setStringForType(op.text, "public.utf8-plain-text");
  item.setStringForType("", TRANSIENT);
  putOnBoard(board, [item]);
  const ours = Number(board.changeCount);
  try {
    events.keystroke("v", { using: "command down" });
    delay(op.seconds);
  } finally {
    if (Number(board.changeCount) === ours) putOnBoard(board, before);
  }
  return true;
};
