// What a tool is, and which roles are offered it.
import type { McpServer } from "@modelcontextprotocol/server";
import * as z from "zod";
import type { ProxyClient } from "../host/client.ts";
import type { Worker } from "../plans/rules/fit.ts";
import type { WorkRole } from "../rules/roles.ts";
import { Progress } from "./progress.ts";

/** Fixed when the server starts. No argument of a call can change who the caller is. */
export interface ToolContext {
  root: string;
  worker: Worker;
  /** Without one, the caller is the orchestrator, and gets every tool. */
  role: WorkRole | undefined;
  client(): Promise<ProxyClient>;
  /** Throws unless the operator allows a spec from the agent to run this command. */
  requireApproved(command: string): void;
  /** Aborts when the server is told to end. */
  signal: AbortSignal;
}

interface Definition<Shape extends z.ZodRawShape> {
  name: string;
  description: string;
  input: Shape;
  /** The roles that are offered a tool that claims, runs a command or calls a model. One that only reads is for all. */
  roles?: WorkRole[];
  /** An object is sent as JSON. */
  call(
    input: z.output<z.ZodObject<Shape>>,
    context: ToolContext & { progress: Progress },
  ): string | object | Promise<string | object>;
}

/** Adds itself to a server, if the caller's role is offered it. */
export type Tool = (server: McpServer, context: ToolContext) => void;

export function tool<Shape extends z.ZodRawShape>(
  { name, description, input, roles, call }: Definition<Shape>,
): Tool {
  return (server, context) => {
    if (context.role && roles && !roles.includes(context.role)) return;
    const inputSchema: z.ZodObject = z.object(input);
    const annotations = roles ? undefined : { readOnlyHint: true };
    server.registerTool(name, { description, inputSchema, annotations }, async (args, { mcpReq }) => {
      const signal = AbortSignal.any([context.signal, mcpReq.signal]);
      using progress = new Progress(mcpReq);
      const result = await call(args as z.output<z.ZodObject<Shape>>, { ...context, signal, progress });
      return { content: [{ type: "text", text: typeof result === "string" ? result : JSON.stringify(result) }] };
    });
  };
}
