// What the dashboard shows until the ledger has something in it.
import { html } from "hono/html";
import { shellQuote } from "../../../base/shell.ts";
import { badge, type Html, textBlock } from "../parts.ts";

interface Setting {
  origin: string;
  hasEndpoint: boolean;
  needsKey: boolean;
  /** Absent on Workers, and with `--upstream`. */
  registryFile: string | undefined;
  isFleetFixed: boolean;
}

export function firstSteps(setting: Setting): Html {
  const { origin, hasEndpoint, needsKey } = setting;
  const keyLines = [
    "export OPENAI_API_KEY=$(anchor keys create my-agent)",
    "export ANTHROPIC_AUTH_TOKEN=$OPENAI_API_KEY",
  ];
  const agentLines = [`export OPENAI_BASE_URL=${origin}/v1`, `export ANTHROPIC_BASE_URL=${origin}`];
  return html`
    <h1>Get started</h1>
    <p class="muted">
      The ledger is empty. Once it has calls and outcomes, this page shows what needs a person, which model can be
      trusted and where the money goes.
    </p>
    <section class="card">
      <p>First point the CLI at this proxy, so that these commands work in any folder.</p>
      ${textBlock(`export ANCHOR_URL=${origin}${needsKey ? "\nexport ANCHOR_KEY=<the admin key>" : ""}`)}
      <ol class="attempts">
        <li>
          <h2>Add a model ${hasEndpoint && badge("good", "Done")}</h2>
          ${addModel(setting)}
        </li>
        <li>
          <h2>Point an agent at Anchor</h2>
          <p>
            Ask for the model <code>executor</code> to let Anchor choose and escalate, or name an endpoint.
            <code>anchor exec -- claude</code> does all of this, and the next step too.
            ${!needsKey && "Anchor needs no API key here, so give any if the agent insists."}
          </p>
          ${textBlock([...agentLines, ...needsKey ? keyLines : []].join("\n"))}
        </li>
        <li>
          <h2>Check its work</h2>
          <p>Anchor runs the project's tests and records the result beside what the model claimed.</p>
          ${textBlock("anchor verify")}
        </li>
      </ol>
      <p class="note">To bring a ledger's history along, run <code>anchor ledger import outcomes.jsonl</code>.</p>
    </section>
  `;
}

function addModel({ registryFile, isFleetFixed }: Setting): Html {
  if (isFleetFixed) {
    return html`<p>This proxy sends every call to its <code>--upstream</code>, and reads no registry.</p>`;
  }
  const where = registryFile
    ? html`This proxy reads <code>${registryFile}</code>, on the machine where it runs.`
    : "This proxy keeps its own copy of the registry, which the second command replaces.";
  const commands = registryFile
    ? `anchor fleet add http://127.0.0.1:11434/v1 --tier mid --registry ${shellQuote(registryFile)}`
    : "anchor fleet add https://models.example/v1 --tier mid\nanchor fleet push";
  return html`
    <p>Give a model server's address, and its tier: small, mid, reasoner or frontier. ${where}</p>
    ${textBlock(commands)}
  `;
}
