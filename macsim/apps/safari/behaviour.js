// Safari: a tab is known only by its position, and a window goes with its last tab. No page is fetched.
const { refuse } = require("../../js/errors.js");
const { notModelled } = require("../../js/host.js");
const { STANDARD_COMMANDS } = require("../../js/model/standard.js");
const { writeBookmarks } = require("./bookmarks.js");

const SETTING_IS_OFF = 8;
const isStuck = ({ app }) => app.root.data.$ignores === true;

const commands = {
  make({ root, parameters }) {
    const made = STANDARD_COMMANDS.make({ root, parameters });
    const page = root.data.$closed?.findLast(({ URL }) => URL === made.data.URL);
    Object.assign(made.data, page);
    if (isStuck(root)) made.remove();
    else if (made.class.name === "document") {
      const id = Math.max(1000, ...root.data.windows.map((each) => each.id)) + 1;
      root.data.windows.unshift({ id, $current: 0, tabs: [{ name: "Untitled", ...made.data }] });
    }
    return made;
  },
  close({ root, direct }) {
    if (direct.class?.name !== "tab") notModelled("closing anything but one tab");
    if (isStuck(direct) || direct.data.$asksToStay) return;
    const { parent, index } = direct;
    // The page is kept in place of the network, so that its address gives it again.
    root.data.$closed = [...(root.data.$closed ?? []), direct.data];
    direct.remove();
    if (index < parent.data.$current || parent.data.$current === parent.data.tabs.length) parent.data.$current--;
    if (parent.data.tabs.length === 0) parent.remove();
  },
  "add reading list item"({ root, direct, parameters }) {
    // It takes an address that it has already, and writes its file in its own time.
    root.data.$readingList.push({ url: direct, title: parameters["with title"], added: Date.now() });
    if (!root.data.$savesLate) writeBookmarks(root.data);
  },
  "do JavaScript"({ root, direct, parameters }) {
    if (!root.data.$allowsJavaScript) refuse(SETTING_IS_OFF);
    const { data } = parameters.in ?? notModelled("JavaScript for no particular tab");
    const answers = { "document.title": data.name, "location.href": data.URL, undefined: null };
    return Object.hasOwn(answers, direct) ? answers[direct] : notModelled("a page's JavaScript");
  },
};

const classes = {
  window: {
    ignores: isStuck,
    get: {
      index: (window) => window.index + 1,
      "current tab": (window) => window.elements("tabs")[window.data.$current],
    },
    set: {
      index(window, index) {
        window.remove();
        window.place.list.splice(index - 1, 0, window.data);
      },
      "current tab"(window, tab) {
        if (tab.parent.data !== window.data) refuse(-10000);
        window.data.$current = tab.index;
      },
    },
  },
  tab: {
    referredToBy: "index",
    defaults: () => ({ name: "Untitled", text: "", source: "" }),
    get: { index: (tab) => tab.index + 1 },
  },
};

// About 30 tabs were listed in 95 ms at best. The split between events and items is a guess.
module.exports = { cost: { event: 17, item: 0.5 }, classes, commands };
