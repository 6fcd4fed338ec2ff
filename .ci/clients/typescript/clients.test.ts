// The same checks through each official client. Every check gets a new Mac and a new server.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { CONNECTIONS, type Connection, textOf } from "./connections.ts";
import { Mac } from "./mac.ts";

const NAMES = ["Büro An", "Check Server", "Echo", "Slow", "Uppercase"];
const RUNS_TEMPLATE = "shortcuts://runs/{name}";
const PROMPT = "Recommend a Shortcut";
const SHOUT = { name: "Uppercase", input: 'say "é"\n', purpose: "shout a sentence" };

const CHECKS: Record<string, (connection: Connection, mac: Mac) => Promise<void>> = {
  async "lists the tools"({ client }) {
    const { tools } = await client.listTools();
    const run = tools.find((tool) => tool.name === "run_shortcut");
    assert.deepEqual(run?.inputSchema.required, ["name"]);
  },

  async "lists the shortcuts"({ call }) {
    const { shortcuts } = JSON.parse(textOf(await call("list_shortcuts", {})));
    assert.deepEqual(
      shortcuts.map((shortcut: { name: string }) => shortcut.name),
      NAMES,
    );
    assert.equal(shortcuts[0].folder, "Home");
  },

  async "returns text"({ call }) {
    assert.equal(textOf(await call("run_shortcut", SHOUT)), 'SAY "É"\n');
  },

  async "returns an image"({ call }, mac) {
    const result = await call("run_shortcut", { name: "Echo", files: ["~/Desktop/photo.png"] });
    const image = result.content.find((block) => block.type === "image");
    assert.equal(image?.mimeType, "image/png");
    assert.equal(image.data, mac.read("Users/me/Desktop/photo.png").toString("base64"));
  },

  async "reports a failed run"({ call }) {
    const result = await call("run_shortcut", { name: "Check Server" });
    assert.match(textOf(result, { isError: true }), /The server did not answer/);
  },

  async "rejects an unknown tool"({ call }) {
    await assert.rejects(call("no_such_tool", {}), { code: -32602 });
  },

  async "opens the editor"({ call }, mac) {
    assert.match(textOf(await call("view_shortcut", { name: "büro an" })), /Büro An/);
    assert.equal(JSON.parse(mac.read("opened.jsonl").toString()).shortcut, "Büro An");
  },

  async "reports usage"({ call }) {
    await call("run_shortcut", SHOUT);
    await call("run_shortcut", { name: "Check Server" });
    const { history } = JSON.parse(textOf(await call("shortcuts_usage", { failed: true })));
    assert.deepEqual([history.total, history.runs[0].shortcut], [1, "Check Server"]);

    const [block] = (await call("shortcuts_usage", { resources: ["statistics"] })).content;
    assert.ok(block?.type === "resource" && "text" in block.resource);
    assert.equal(JSON.parse(block.resource.text)["success-rate"], 0.5);
  },

  async "reports progress"({ call }) {
    const messages: (string | undefined)[] = [];
    const result = await call(
      "run_shortcut",
      { name: "Slow" },
      { onprogress: ({ message }) => messages.push(message) },
    );
    assert.equal(textOf(result), "done");
    assert.match(messages.join("\n"), /Slow/);
  },

  async "serves the resources"({ client, call }) {
    await call("run_shortcut", SHOUT);
    const read = new Map();
    for (const { uri } of (await client.listResources()).resources) {
      read.set(uri, await resource(client, uri));
    }
    assert.deepEqual(Object.keys(read.get("shortcuts://available")), NAMES);
    assert.equal(read.get("statistics://generated").executions.total, 1);
    assert.deepEqual(read.get("context://user/profile").annotations.Uppercase.purposes, [
      SHOUT.purpose,
    ]);
    const serverTime = Date.parse(read.get("context://system/current").timestamp);
    assert.ok(Math.abs(Date.now() - serverTime) < 60_000);
  },

  async "serves the template"({ client, call }) {
    const { resourceTemplates } = await client.listResourceTemplates();
    assert.ok(resourceTemplates.some((template) => template.uriTemplate === RUNS_TEMPLATE));
    await call("run_shortcut", { name: "Büro An" });
    await call("run_shortcut", SHOUT);
    const uri = RUNS_TEMPLATE.replace("{name}", encodeURIComponent("Büro An"));
    const { history } = await resource(client, uri);
    assert.deepEqual([history.total, history.runs[0].shortcut], [1, "Büro An"]);
  },

  async "completes a name"({ client }) {
    const { completion } = await client.complete({
      ref: { type: "ref/resource", uri: RUNS_TEMPLATE },
      argument: { name: "name", value: "upp" },
    });
    assert.deepEqual(completion.values, ["Uppercase"]);
  },

  async "fills in the prompt"({ client, call }) {
    assert.ok((await client.listPrompts()).prompts.some((prompt) => prompt.name === PROMPT));
    await call("run_shortcut", SHOUT);
    const { messages } = await client.getPrompt({
      name: PROMPT,
      arguments: { task_description: "shouting" },
    });
    const content = messages[0]?.content;
    assert.ok(content?.type === "text");
    assert.match(content.text, /shouting.*Uppercase.*shout a sentence/s);
  },
};

for (const [clientName, connect] of Object.entries(CONNECTIONS)) {
  describe(clientName, () => {
    for (const [title, check] of Object.entries(CHECKS)) {
      test(title, { timeout: 60_000 }, async (context) => {
        const mac = new Mac();
        context.after(() => mac.remove());
        const connection = await connect(mac.launch);
        context.after(() => connection.client.close());
        await check(connection, mac);
      });
    }
  });
}

async function resource(client: Connection["client"], uri: string) {
  const [content] = (await client.readResource({ uri })).contents;
  assert.ok(content && "text" in content);
  return JSON.parse(content.text);
}
