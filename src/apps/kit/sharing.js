// Loaded after bridge.js. Whether each file or folder is shared through a cloud, and is on a local disk.
"use strict";

const SHARED_KEY = "NSURLUbiquitousItemIsSharedKey";
const LOCAL_KEY = "NSURLVolumeIsLocalKey";

// A flag is null where macOS does not say.
function resourceFlag(path, key) {
  const values = $.NSURL.fileURLWithPath(path).resourceValuesForKeysError(nativeArray([$(key)]), null);
  const value = values.isNil() ? undefined : ObjC.unwrap(values.objectForKey(key));
  return value === undefined ? null : Boolean(value);
}

LOCAL_OPERATIONS.sharing = (op) =>
  op.paths.map((path) => ({ shared: resourceFlag(path, SHARED_KEY), local: resourceFlag(path, LOCAL_KEY) }));
