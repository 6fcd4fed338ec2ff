// Loaded after bridge.js. Moves one item to the Trash without Finder, and gives its name there.
"use strict";

LOCAL_OPERATIONS.trash = (op) => {
  const [place, failure] = [$(), $()];
  const url = $.NSURL.fileURLWithPath(op.path);
  if (!$.NSFileManager.defaultManager.trashItemAtURLResultingItemURLError(url, place, failure)) {
    return { refusal: ObjC.unwrap(failure.localizedDescription) };
  }
  return { name: ObjC.unwrap(place.lastPathComponent) };
};
