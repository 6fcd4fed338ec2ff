// A simulated Mac in a temporary folder, and how to start the server on it.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export interface Launch {
  command: string;
  args?: string[];
  env: Record<string, string>;
  cwd?: string;
}

export class Mac {
  readonly root = mkdtempSync(join(tmpdir(), "mac-"));
  readonly home = join(this.root, "Users/me");
  readonly launch: Launch = {
    command: setting("SERVER"),
    env: { HOME: this.home, SHORTCUTS_MCP_SYSROOT: this.root },
  };

  constructor() {
    execFileSync(setting("MACSIM"), ["init", this.root, "--from", setting("MAC_DESCRIPTION")]);
  }

  read(path: string): Buffer {
    return readFileSync(join(this.root, path));
  }

  remove(): void {
    rmSync(this.root, { recursive: true });
  }
}

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. Start this through .ci/run.`);
  return value;
}
