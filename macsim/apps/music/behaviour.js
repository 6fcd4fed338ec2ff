// Music: a player whose clock stands still, and playlists that list the library's tracks.
const { refuse } = require("../../js/errors.js");
const { notModelled } = require("../../js/host.js");
const { AppObject } = require("../../js/model/objects.js");
const { filler, persistentId } = require("./records.js");

const NOT_ALLOWED = -54;
const isStuck = ({ app }) => app.root.data.$ignores === true;
let generated = [];

const isPlain = (data) => data.$class === "user playlist" && !data.smart && data["special kind"] === "none";

function removeTrack({ app, data }, at) {
  if (!isPlain(data)) refuse(NOT_ALLOWED);
  data.$tracks.splice(at, 1);
  app.derived?.delete(data);
}

function tracksOf(playlist) {
  const { app, data } = playlist;
  const known = app.derived?.get(data);
  if (known) return known;
  const { $filler, playlists } = app.root.data;
  if (generated.length !== $filler) generated = filler($filler);
  const library = playlists[0].tracks.concat(generated);
  const list = data.tracks ? library : data.$tracks.map((id) => library.find((each) => each.id === id));
  const [kind, place] = [app.dictionary.classes.get("track"), { parent: playlist, plural: "tracks", list }];
  const tracks = list.map((each) => new AppObject(app, kind, each, place));
  // Deleting a playlist's track leaves it in the library.
  if (!data.tracks) for (const [at, track] of tracks.entries()) track.remove = () => removeTrack(playlist, at);
  app.derived?.set(data, tracks);
  return tracks;
}

const currentPlaylist = (root) =>
  root.elements("playlists").find(({ data }) => data.id === root.data.$playlist) ?? refuse(-1728);

function cue(root, playlist, at) {
  const isThere = at >= 0 && at < tracksOf(playlist).length;
  if (isThere) Object.assign(root.data, { $playlist: playlist.data.id, $at: at, "player position": 0 });
  else Object.assign(root.data, { $playlist: null, "player state": "stopped", "player position": null });
  return isThere;
}

function skip(root, step) {
  if (root.data["player state"] === "stopped") return;
  const playlist = currentPlaylist(root);
  const at = Math.max(0, root.data.$at + step);
  cue(root, playlist, root.data["song repeat"] === "all" ? at % tracksOf(playlist).length : at);
}

const unlessStuck = (command) => (event) => (isStuck(event.root) ? undefined : command(event));

const commands = {
  play: unlessStuck(({ root, direct }) => {
    if (direct || root.data["player state"] === "stopped") {
      const chosen = direct ?? root.elements("playlists")[0];
      const [playlist, at] = chosen.class.name === "track" ? [chosen.parent, chosen.index] : [chosen, 0];
      if (!tracksOf(playlist)[at] || tracksOf(playlist)[at].data.$unavailable) return;
      cue(root, playlist, at);
      root.data.$streaming = false;
    }
    root.data["player state"] = "playing";
  }),
  pause: unlessStuck(({ root }) => {
    if (root.data["player state"] === "playing") root.data["player state"] = "paused";
  }),
  stop: unlessStuck(({ root }) => cue(root, root.elements("playlists")[0], -1)),
  "next track": unlessStuck(({ root }) => skip(root, 1)),
  "previous track": unlessStuck(({ root }) => skip(root, -1)),
  duplicate: unlessStuck(({ direct, parameters: { to } }) => {
    if (Array.isArray(direct)) refuse(-10006);
    if (direct.class.name !== "track" || !to) notModelled("duplicating anything but a track into a playlist");
    const { data } = to.object;
    if (!isPlain(data)) refuse(NOT_ALLOWED);
    if (!direct.data.$unavailable) data.$tracks.push(direct.data.id);
  }),
};

const classes = {
  application: {
    ignores: isStuck,
    get: {
      "current playlist": currentPlaylist,
      // macOS 26 does not give a streamed track that is outside the library.
      "current track": (root) =>
        root.data.$streaming ? refuse(-1728) : tracksOf(currentPlaylist(root))[root.data.$at],
    },
  },
  playlist: {
    defaults: () => ({ name: "Playlist", "special kind": "none", smart: false, shared: false, $tracks: [] }),
    get: { "persistent ID": ({ data }) => persistentId(data.id) },
    elements: { tracks: tracksOf },
  },
  track: { failsWhenEmpty: true },
};

// No timings are on record for Music. These make a column of 20,000 take about 0.2 s.
module.exports = { cost: { event: 17, item: 0.01, test: 0.005 }, classes, commands };
