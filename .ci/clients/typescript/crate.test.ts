// The binary that `cargo install` built from the packaged crate.

import { test } from "node:test";
import { listAndRun } from "./installed.ts";
import { setting } from "./mac.ts";

test("the installed crate runs a shortcut", { timeout: 60_000 }, () =>
  listAndRun({ command: setting("INSTALLED") }),
);
