// Each package of `cargo xtask bundle --host`, installed outside the checkout as a user would.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { chmodSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { type TestContext, test } from "node:test";
import { fileURLToPath } from "node:url";
import { getMcpConfigForManifest, unpackExtension } from "@anthropic-ai/mcpb";
import { listAndRun } from "./installed.ts";
import { Mac, setting } from "./mac.ts";

const OPTIONS = { timeout: 120_000 };
const PLUGIN = packaged("shortcuts-mcp-plugin.zip");
const NPM_PACKAGE = packaged("shortcuts-mcp-npm.tgz");
/** Claude Code's own launcher for when its install script has not run. */
const CLAUDE = fileURLToPath(import.meta.resolve("@anthropic-ai/claude-code/cli-wrapper.cjs"));

test("the bundle, started as its manifest says, runs a shortcut", OPTIONS, async (context) => {
  const folder = await unzip(context, packaged("shortcuts-mcp.mcpb"));
  const manifest = readJson(folder, "manifest.json");
  // Some versions of Claude Desktop unpack it so.
  chmodSync(join(folder, manifest.server.entry_point), 0o600);
  const entry = await getMcpConfigForManifest({
    manifest,
    extensionPath: folder,
    systemDirs: {},
    userConfig: {},
    pathSeparator: "/",
  });
  assert.ok(entry);
  await listAndRun(entry);
});

test("the npm package, with no script or wrapper, runs a shortcut", OPTIONS, async (context) => {
  const prefix = outside(context);
  execFileSync("npm", ["install", "--global", "--offline", "--prefix", prefix, NPM_PACKAGE]);
  const { scripts, dependencies } = readJson(
    prefix,
    "lib/node_modules/shortcuts-mcp-server/package.json",
  );
  assert.deepEqual([scripts, dependencies], [undefined, undefined]);
  const command = join(prefix, "bin/shortcuts-mcp");
  assert.ok(readFileSync(command).equals(readFileSync(packaged("shortcuts-mcp"))));
  await listAndRun({ command });
});

test("the Homebrew formula's tarball runs a shortcut", OPTIONS, async (context) => {
  const folder = outside(context);
  execFileSync("tar", ["-xzf", packaged("shortcuts-mcp-macos.tar.gz"), "-C", folder]);
  await listAndRun({ command: join(folder, "shortcuts-mcp") });
});

test("the plugin, started as its manifest says, runs a shortcut", OPTIONS, async (context) => {
  const folder = await unzip(context, PLUGIN);
  const entry = readJson(folder, ".claude-plugin/plugin.json").mcpServers.mac;
  await listAndRun({ ...entry, command: entry.command.replace(/\${CLAUDE_PLUGIN_ROOT}/, folder) });
});

test("Claude Code accepts the plugin and its marketplace", OPTIONS, async (context) => {
  const validate = (path: string) => claude(context, ["plugin", "validate", "--strict", path]);
  assert.match(validate(await unzip(context, PLUGIN)), /shortcuts:use-mac/);
  validate(packaged("marketplace.json"));
});

test("Claude Code unpacks the plugin and connects to its server", OPTIONS, (context) => {
  const servers = claude(context, ["--plugin-dir", PLUGIN, "mcp", "list"]);
  assert.match(servers, /^plugin:shortcuts:mac: .* Connected$/m);
});

/** Runs Claude Code on a simulated Mac, with no account and none of the developer's settings. */
function claude(context: TestContext, args: string[]): string {
  const mac = new Mac();
  context.after(() => mac.remove());
  const { status, stdout, stderr } = spawnSync(process.execPath, [CLAUDE, ...args], {
    cwd: mac.home,
    env: {
      ...mac.launch.env,
      TMPDIR: outside(context),
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
    },
    encoding: "utf8",
    ...OPTIONS,
  });
  assert.equal(status, 0, stdout + stderr);
  return stdout;
}

function packaged(name: string): string {
  return join(setting("PACKAGES"), name);
}

/** A new folder outside the checkout, with a space in its name. */
function outside(context: TestContext): string {
  const folder = mkdtempSync(join(tmpdir(), "installed here "));
  context.after(() => rmSync(folder, { recursive: true }));
  return folder;
}

async function unzip(context: TestContext, zip: string): Promise<string> {
  const folder = outside(context);
  assert.ok(await unpackExtension({ mcpbPath: zip, outputDir: folder, silent: true }));
  return folder;
}

function readJson(folder: string, name: string) {
  return JSON.parse(readFileSync(join(folder, name), "utf8"));
}
