const { track } = require("./records.js");

const playlist = (id, name, $class, $tracks, more) => ({
  id,
  name,
  "special kind": "none",
  smart: false,
  shared: false,
  $class,
  $tracks,
  ...more,
});

module.exports = ({ large }) => {
  const tracks = [
    track(1, "Harbour Lights", "The Tides", "Low Water", "Folk"),
    track(2, "Salt Road", "The Tides", "Low Water", "Folk"),
    track(3, "Café Noir", "Inés Gómez", "Midnight", "Jazz"),
    track(4, "Home", "Inés Gómez", "Midnight", "Jazz"),
    track(5, "Home", "Paper Kites Club", "", "Pop"),
  ];
  return {
    playlists: [
      playlist(100, "Library", "library playlist", [], { "special kind": "Library", tracks }),
      playlist(101, "Dinner", "user playlist", [3, 4]),
      playlist(102, "Running", "user playlist", []),
      playlist(103, "Top Rated", "user playlist", [1], { smart: true }),
      playlist(104, "Moods", "user playlist", [], { "special kind": "folder" }),
      playlist(105, "New This Week", "subscription playlist", [5]),
    ],
    $filler: large ? large * 20_000 - tracks.length : 0,
    "player state": "stopped",
    "player position": null,
    "sound volume": 60,
    "shuffle enabled": false,
    "song repeat": "off",
  };
};
