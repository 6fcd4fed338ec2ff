// Each official client and lifecycle, behind the one interface that the checks use.

import assert from "node:assert/strict";
import { Client, type VersionNegotiationOptions } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { Client as SdkClient } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as SdkTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { CallToolResultSchema } from "@modelcontextprotocol/sdk/types.js";
import type { Launch } from "./mac.ts";

const LAST_WITH_HANDSHAKE = "2025-11-25";
const STATELESS = "2026-07-28";

export type ToolResult = Pick<Awaited<ReturnType<Client["callTool"]>>, "content" | "isError">;

export interface Connection {
  client: Client | SdkClient;
  /** The two clients take a call's options in different places. */
  call(
    name: string,
    input: Record<string, unknown>,
    options?: { onprogress(notice: { progress: number; message?: string }): void },
  ): Promise<ToolResult>;
}

export const CONNECTIONS: Record<string, (launch: Launch) => Promise<Connection>> = {
  "client, legacy": (launch) => connect(launch, "legacy", LAST_WITH_HANDSHAKE),
  "client, auto": (launch) => connect(launch, "auto", STATELESS),
  "client, pinned": (launch) => connect(launch, { pin: STATELESS }, STATELESS),
  sdk: connectSdk,
};

export function textOf(result: ToolResult, expected = { isError: false }): string {
  const [block] = result.content;
  assert.ok(block?.type === "text");
  assert.equal(result.isError ?? false, expected.isError, block.text);
  return block.text;
}

const IDENTITY = { name: "ci", version: "1" };

async function connect(
  launch: Launch,
  mode: VersionNegotiationOptions["mode"],
  expectedVersion: string,
): Promise<Connection> {
  const client = new Client(IDENTITY, { versionNegotiation: { mode } });
  await client.connect(new StdioClientTransport(launch));
  const version = client.getNegotiatedProtocolVersion();
  // A server left running would keep the test process from ending.
  if (version !== expectedVersion) await client.close();
  assert.equal(version, expectedVersion);
  return {
    client,
    call: (name, input, options) => client.callTool({ name, arguments: input }, options),
  };
}

async function connectSdk(launch: Launch): Promise<Connection> {
  const client = new SdkClient(IDENTITY);
  await client.connect(new SdkTransport(launch));
  return {
    client,
    call: async (name, input, options) =>
      CallToolResultSchema.parse(
        await client.callTool({ name, arguments: input }, undefined, options),
      ),
  };
}
