// The general pasteboard: items that each map types to text.
const { data } = require("../frameworks/Foundation.js");
const { contentOf, integer, nil, object, unwrap, wrap } = require("../jxa/objc.js");
const { withContent } = require("./store.js");

const withBoard = (writes, work) => withContent("pasteboard", writes, work);
const storedItems = () => withBoard(false, (board) => board.items ?? []);

function item(texts) {
  const members = {
    get types() {
      return wrap(Object.keys(texts));
    },
    dataForType: (type) => (type in texts ? data(texts[type]) : nil),
    setDataForType: (bytes, type) => Reflect.set(texts, type, contentOf(bytes, "NSData").text),
    setStringForType: (text, type) => Reflect.set(texts, type, unwrap(text)),
  };
  return object("NSPasteboardItem", members, { texts });
}

const generalPasteboard = object("NSPasteboard", {
  get pasteboardItems() {
    return wrap(storedItems().map(item));
  },
  get types() {
    const types = [...new Set(storedItems().flatMap(Object.keys))];
    return types.length > 0 ? wrap(types) : nil;
  },
  stringForType(type) {
    // Plays someone who copies at the worst moment.
    if (withBoard(false, (board) => board.$next)) {
      withBoard(true, (board) =>
        Object.assign(board, { items: board.$next, changes: (board.changes ?? 0) + 1, $next: null }),
      );
    }
    const texts = storedItems().flatMap((each) => each[type] ?? []);
    return texts.length > 0 ? wrap(texts.join("\n")) : nil;
  },
  setStringForType(text, type) {
    withBoard(true, (board) => {
      board.items = [{ ...board.items?.[0], [type]: unwrap(text) }];
    });
    return true;
  },
  get changeCount() {
    return integer(withBoard(false, (board) => board.changes ?? 0));
  },
  get clearContents() {
    withBoard(true, (board) => Object.assign(board, { items: [], changes: (board.changes ?? 0) + 1 }));
    return this.changeCount;
  },
  writeObjects(array) {
    const added = contentOf(array, "NSMutableArray").js.map((each) => contentOf(each, "NSPasteboardItem").texts);
    withBoard(true, (board) => Object.assign(board, { items: [...(board.items ?? []), ...added] }));
    return true;
  },
});

const alloc = object("NSPasteboardItem", {
  get init() {
    return item({});
  },
});

const symbols = {
  NSPasteboard: object("NSPasteboard", { generalPasteboard }),
  NSPasteboardItem: object("NSPasteboardItem", { alloc }),
};

module.exports = { storedItems, symbols };
