// What every way of installing must give: the official clients list a shortcut and run it.

import assert from "node:assert/strict";
import { CONNECTIONS, textOf } from "./connections.ts";
import { type Launch, Mac } from "./mac.ts";

/** Starts the server in `/`, as a desktop app does, so that it cannot lean on the checkout. */
export async function listAndRun(entry: Pick<Launch, "command"> & Partial<Launch>): Promise<void> {
  for (const [clientName, connect] of Object.entries(CONNECTIONS)) {
    const mac = new Mac();
    const env = { ...entry.env, ...mac.launch.env };
    const { client, call } = await connect({ ...entry, env, cwd: "/" });
    try {
      const { shortcuts } = JSON.parse(textOf(await call("list_shortcuts", {})));
      const names = shortcuts.map((shortcut: { name: string }) => shortcut.name);
      assert.ok(names.includes("Uppercase"), `${clientName} got ${names}`);
      const result = await call("run_shortcut", { name: "Uppercase", input: "installed" });
      assert.equal(textOf(result), "INSTALLED", clientName);
    } finally {
      await client.close();
      mac.remove();
    }
  }
}
