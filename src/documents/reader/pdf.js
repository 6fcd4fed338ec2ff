// Loaded after bridge.js. The text of a PDF's pages, from `first` until there are enough characters.
"use strict";

ObjC.import("PDFKit");

LOCAL_OPERATIONS.pdf = (op) => {
  const document = $.PDFDocument.alloc.initWithURL($.NSURL.fileURLWithPath(op.path));
  if (document.isNil()) return null;
  if (document.isLocked) return { locked: true };
  const count = Number(document.pageCount);
  const pages = [];
  for (let at = op.first, chars = 0; at < count && chars < op.chars; at++) {
    const text = ObjC.unwrap(document.pageAtIndex(at).string) ?? "";
    pages.push(text);
    // The first page may have been read in part already.
    if (at > op.first) chars += text.length;
  }
  return { count, pages };
};
