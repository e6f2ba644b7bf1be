import { setTimeout as sleep } from "node:timers/promises";
import { createGzip } from "node:zlib";
import { expect, test } from "vitest";
import { REPLIES, sse, withFooter } from "../support/replies.ts";
import { EVERY_CALL, SDK_CALLS, STREAMED_CALLS } from "../support/sdk-calls.ts";
import { onBothRuntimes } from "../support/suite.ts";

const hello = { model: "local", messages: [{ role: "user", content: "Hi" }] };
const words = (count) => "word ".repeat(count).trim();

onBothRuntimes((setUp) => {
  test.each(EVERY_CALL)("%s, %s: the reply arrives, metered, with its claim read", async (protocol, _, call) => {
    const text = `Voilà 你好 🙂\n\n${withFooter("Done.")}`;
    const { proxy, model, task } = await setUp(() => ({ text, usage: { input: 1000, cached: 900, output: 50 } }), [
      { name: "local", price: { input: 2, cached_input: 0.2, output: 10 } },
    ]);

    expect(await call(proxy, task, "executor", "Hi")).toBe(text);
    expect(model.requests).toMatchObject([{ protocol, body: { model: "local-model" } }]);
    expect((await proxy.task(task)).attempt).toEqual([
      {
        model: "local-model",
        tier: "executor",
        endpoint: "local",
        claimed: "success",
        footer: expect.stringContaining("## Result"),
        calls: 1,
        tokens: 1050,
        usd: expect.closeTo(0.00088, 9),
      },
    ]);
  });

  test.each(STREAMED_CALLS)("%s: a stream with no usage is charged an estimate", async (_, __, call) => {
    const { proxy, task } = await setUp(() => ({ text: words(200), usage: null }));
    await call(proxy, task, "local", words(400));
    const { spent_tokens } = await proxy.task(task);
    expect(spent_tokens).toBeGreaterThan(500);
    expect(spent_tokens).toBeLessThan(850);
  });

  test("Chat's usage chunk is asked for, and shown only to a caller who asked", async () => {
    const { proxy, task } = await setUp();
    expect((await proxy.chat(task, { stream: true })).body).not.toContain("usage");
    expect((await proxy.chat(task, { stream: true, stream_options: { include_usage: false } })).body).not.toContain(
      "usage",
    );
    expect((await proxy.chat(task, { stream: true, stream_options: { include_usage: true } })).body).toContain(
      '"prompt_tokens":100',
    );
    expect((await proxy.task(task)).spent_tokens).toBe(360);
  });

  test("a later usage figure replaces an earlier one, and is not added to it", async () => {
    const { proxy, task } = await setUp(({ body }) => {
      const events = REPLIES.messages.events({ text: "Hi", usage: { input: 1000, output: 5 } }, body);
      events.at(-2).usage = {
        input_tokens: 100,
        cache_read_input_tokens: 900,
        cache_creation_input_tokens: null,
        output_tokens: 5,
      };
      return { events };
    });
    await SDK_CALLS.messages.streamed(proxy, task, "local", "Hi");
    expect((await proxy.task(task)).spent_tokens).toBe(1005);
  });

  test("unknown fields, large numbers, the query and provider headers pass untouched, both ways", async () => {
    const { proxy, model } = await setUp(() => ({
      text: "Hi",
      headers: { "request-id": "req_7", "set-cookie": "a=b", "x-anchor-verdict": "forged" },
    }));
    const rest =
      '"max_tokens":9,"seed":12345678901234567890,"context_management":{"edits":[{"model":"x"}]},"messages":[]';
    const response = await proxy.fetch("/v1/messages?beta=true", {
      method: "POST",
      body: `{"model":"local",${rest}}`,
      headers: { "anthropic-beta": "new-2099" },
    });

    expect(model.requests[0]).toMatchObject({
      url: "/v1/messages?beta=true",
      raw: `{"model":"local-model",${rest}}`,
      headers: { "anthropic-beta": "new-2099" },
    });
    expect(Object.fromEntries(response.headers)).toMatchObject({
      "request-id": "req_7",
      "x-anchor-endpoint": "local",
      "x-anchor-tier": "executor",
      "x-anchor-verdict": "ok",
    });
    expect(response.headers.has("set-cookie")).toBe(false);
  });

  test("a request of a megabyte arrives whole, also when it is sent again", async () => {
    const replies = [{ status: 500 }, "Hello."];
    const { proxy, model, task } = await setUp(() => replies.shift());
    const messages = [{ role: "user", content: "naïve 你好 ".repeat(75_000) }];
    expect((await proxy.chat(task, { messages })).status).toBe(200);
    expect(model.requests.map(({ body }) => body.messages[0].content === messages[0].content)).toEqual([true, true]);
  });

  test("a stream reaches the caller as it arrives, with every gate on", async () => {
    let release;
    const { proxy, task } = await setUp(async ({ body }, response) => {
      const events = REPLIES.chat.events({ text: "first second" }, body).map(sse);
      response.writeHead(200, { "content-type": "text/event-stream" }).write(events.slice(0, 2).join(""));
      await new Promise((resolve) => release = resolve);
      response.end(events.slice(2).join(""));
    });
    await proxy.api("PUT", `/tasks/${task}`, { context_window: 4000, cap_tokens: 100_000 });
    let text = "";
    for await (const chunk of await proxy.openai(task).chat.completions.create({ ...hello, stream: true })) {
      text += chunk.choices[0].delta.content ?? "";
      if (text === "first") release();
    }
    expect(text).toBe("first second");
  });

  test("a gzipped stream is readable and arrives in pieces", async () => {
    let release;
    const { proxy } = await setUp(async ({ body }, response) => {
      const events = REPLIES.chat.events({ text: "first second" }, body).map(sse);
      const gzip = createGzip();
      gzip.pipe(response.writeHead(200, { "content-type": "text/event-stream", "content-encoding": "gzip" }));
      gzip.write(events.slice(0, 2).join(""));
      gzip.flush();
      await new Promise((resolve) => release = resolve);
      gzip.end(events.slice(2).join(""));
    });
    const stream = proxy.openai(null, { defaultHeaders: { "accept-encoding": "zstd, gzip" } }).chat.completions.stream(
      hello,
    );
    expect(await stream.on("content", () => release()).finalContent()).toBe("first second");
  });

  test.each(STREAMED_CALLS)("%s: a stream cut short ends in an error, not a finish", async (protocol, _, call) => {
    for (const cut of ["end", "destroy"]) {
      const { proxy, model, task } = await setUp(async ({ body }, response) => {
        const text = REPLIES[protocol].events({ text: words(40) }, body).slice(0, 12).map(sse).join("");
        response.writeHead(200, { "content-type": "text/event-stream" }).write(text.slice(0, -20));
        await sleep(30);
        response[cut]();
      });
      await expect(call(proxy, task, "local", "Hi")).rejects.toThrow(/Endpoint \\?"local/);
      expect(model.requests).toHaveLength(1);
      expect((await proxy.task(task)).spent_tokens).toBeGreaterThan(0);
    }
  });

  test("a stream that is whole is served, although its connection is then reset", async () => {
    const { proxy, task } = await setUp(async ({ body }, response) => {
      const events = REPLIES.chat.events({ text: "first second" }, body).map(sse);
      response.writeHead(200, { "content-type": "text/event-stream" }).write(events.slice(0, 2).join(""));
      await sleep(10);
      response.write(events.slice(2).join(""), () => response.destroy());
    });
    expect((await proxy.chat(task, { stream: true })).body).toMatch(/second.*\[DONE\]\n\n$/s);
  });

  test("an error that is followed by [DONE] is still an error", async () => {
    const { proxy } = await setUp(({ body }) => ({
      events: [
        ...REPLIES.chat.events({ text: "some words" }, body).slice(0, 2),
        { error: { message: "engine died" } },
        "[DONE]",
      ],
    }));
    const { body } = await proxy.chat(null, { stream: true });
    expect(body).toContain("engine died");
    expect(body).not.toContain("[DONE]");
  });

  test.each(["abort", "error", "network_error", "insufficient_system_resource"])(
    "a reply that stops with %s is not passed off as finished",
    async (finish) => {
      const { proxy } = await setUp(() => ({ text: "half a", finish }), [{ name: "local", protocols: ["chat"] }]);
      await expect(SDK_CALLS.messages.streamed(proxy, null, "local", "Hi")).rejects.toThrow(finish);
      expect((await proxy.chat(null)).body.error.message).toContain(finish);
    },
  );

  test("a model gets its own reasoning and call ids back, unless its provider checks them", async () => {
    const { proxy, model } = await setUp(undefined, [{ name: "deepseek" }, { name: "claude" }]);
    const content = [
      { type: "thinking", thinking: "Hmm.", signature: "91cfbb94-0000-4136-8e21-fa02280d56ed" },
      { type: "tool_use", id: "functions.read:0", name: "read", input: {} },
    ];
    const messages = [...hello.messages, { role: "assistant", content }];
    for (const name of ["deepseek", "claude"]) await proxy.api("POST", "/v1/messages", { model: name, messages });
    const [own, checked] = model.requests.map(({ body }) => body.messages[1].content);
    expect(own).toEqual(content);
    expect(checked).toMatchObject([{ type: "tool_use", id: expect.stringMatching(/^[\w-]+$/) }]);
  });

  test.each(["a/b", "50% done", "%2F", "why?#", "tâche 任务 🙂", "a\\b", "...", "x".repeat(200)])(
    "the task id %j is the same in a path and in an outcome",
    async (id) => {
      const { proxy } = await setUp();
      await proxy.chat(encodeURIComponent(id));
      expect((await proxy.outcome(id, 1)).outcome.model).toBe("local-model");
      expect((await proxy.task(encodeURIComponent(id))).task_id).toBe(id);
    },
  );

  test("a reader who stalls past the time limit does not keep the call's place", async () => {
    const [, event] = REPLIES.chat.events({ text: "word" }, hello);
    const flood = sse({ ...event, padding: "x".repeat(100_000) });
    const { proxy, task } = await setUp(async (request, response) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      while (!request.closedEarly) await new Promise((resolve) => response.write(flood, resolve));
    }, [{ name: "local", quirks: { timeout: 0.5 } }]);
    const unread = await proxy.fetch(`/t/${task}/v1/chat/completions`, {
      method: "POST",
      body: JSON.stringify({ ...hello, stream: true }),
    });
    await expect.poll(async () => (await proxy.task(task)).attempt, { timeout: 8000 }).toMatchObject([{ calls: 1 }]);
    expect((await proxy.api("GET", "/endpoints/local")).body.in_flight).toBe(0);
    await unread.body.cancel();
  });

  test("a caller who leaves a stream cancels it upstream, and is charged for what was written", async () => {
    const { proxy, model, task } = await setUp(() => ({ text: words(300), gapMs: 20 }));
    let chunks = 0;
    for await (const _ of await proxy.openai(task).chat.completions.create({ ...hello, stream: true })) {
      if (++chunks === 5) break;
    }

    await expect.poll(() => model.requests[0].closedEarly, { timeout: 4000 }).toBe(true);
    await expect.poll(async () => (await proxy.task(task)).spent_tokens).toBeGreaterThan(10);
    expect((await proxy.task(task)).spent_tokens).toBeLessThan(100);
  });

  test.each([false, true])(
    "a caller who leaves before any reply cancels the call upstream (stream: %s)",
    async (stream) => {
      const { proxy, model, task } = await setUp(() => {});
      await proxy.chatAndLeave(task, { stream });
      await expect.poll(() => model.requests[0].closedEarly, { timeout: 4000 }).toBe(true);
      await expect.poll(() => proxy.sql(`SELECT verdict FROM calls WHERE task_id = '${task}'`)).toEqual([{
        verdict: "cancelled",
      }]);
    },
  );

  test("names resolve: role, auto, endpoint, model, alias, and any model", async () => {
    const { proxy, model } = await setUp(undefined, [
      { name: "local", aliases: ["claude-haiku-*", "fast"] },
      { name: "big", tier: "frontier" },
      { name: "open", tier: "detached", model: "*" },
    ]);
    for (const name of ["executor", "planner", "big", "local-model", "claude-haiku-5-5", "fast", "org/other"]) {
      await proxy.chat(null, { model: name });
    }
    await proxy.chat(null, {
      model: "auto",
      messages: [{ role: "user", content: "Design the architecture and plan the migration" }],
    });

    expect(model.requests.map(({ body }) => body.model))
      .toEqual([
        "local-model",
        "big-model",
        "big-model",
        "local-model",
        "local-model",
        "local-model",
        "org/other",
        "big-model",
      ]);
    const names = ["planner", "executor", "tuner", "auto", "local", "local-model", "fast", "big", "big-model"];
    expect((await proxy.openai().models.list()).data.map(({ id }) => id)).toEqual(names);
    expect((await proxy.anthropic("t").models.list()).data.map(({ id }) => id)).toEqual(names);
  });

  test("the task is the prefix, else x-anchor-task, else the agent's session", async () => {
    const { proxy, task } = await setUp();
    const session = { "x-claude-code-session-id": `${task}-session` };
    await proxy.chat(task, {}, { headers: { ...session, "x-anchor-task": `${task}-header` } });
    await proxy.chat(null, {}, { headers: { ...session, "x-anchor-task": `${task}-header` } });
    await proxy.chat(null, {}, { headers: session });
    await proxy.chat(null, {}, { headers: { "x-session-id": "child", "x-parent-session-id": `${task}-session` } });
    const calls = async (id) => (await proxy.task(id)).attempt[0].calls;
    expect([await calls(task), await calls(`${task}-header`), await calls(`${task}-session`)]).toEqual([1, 1, 2]);
  });

  test("count_tokens is answered by the proxy", async () => {
    const { proxy, model } = await setUp();
    const { input_tokens } = await proxy.anthropic().messages.countTokens({
      model: "local",
      messages: [{ role: "user", content: words(100) }],
    });
    expect(input_tokens).toBe(108);
    expect(model.requests).toEqual([]);
  });

  test("each call logs one line, with no prompt, reply or key", async () => {
    const { proxy, task } = await setUp(() => "private reply");
    await proxy.chat(task, { messages: [{ role: "user", content: "private prompt" }] });
    await expect.poll(() => proxy.log.split("\n").filter((line) => line.includes(`"${task}"`))).toEqual([
      expect.stringMatching(/chat 200 ok model="executor" endpoint=local task=\S+ in=100 out=20 ms=\d+$/),
    ]);
    expect(proxy.log).not.toMatch(/private|test-admin-key/);
  });
});
