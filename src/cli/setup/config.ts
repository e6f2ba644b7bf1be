import { Exit } from "../../base/errors.ts";
import { commaList, type Defaults, defaultsPath, readDefaults, saveDefaults } from "../../scaffold/defaults.ts";
import { parsePlatforms } from "../../scaffold/platforms.ts";
import { parseOrchestrator } from "../../system/conventions.ts";
import { parseLanguage } from "../../system/languages.ts";
import { command } from "../command.ts";
import { jsonOption } from "../options.ts";
import { report, table } from "../output.ts";

export default command({
  options: {
    "language": { value: "NAME", help: 'The language to propose when init finds no marker file; "" clears a default' },
    "platform": { value: "NAMES", multiple: true, help: "The platforms for new projects, with commas" },
    "orchestrator": { value: "MODEL", help: "The model that plans in new projects" },
    "model-priority": {
      value: "MODELS",
      help: "For the conventions: the order in which agents change model when rationed",
    },
    ...jsonOption,
  },
  run({ options }) {
    const { language, platform, orchestrator, "model-priority": priority } = options;
    const changes: Partial<Defaults> = {};
    if (language !== undefined) changes.language = language && parseLanguage(language);
    if (platform.length > 0) changes.platforms = parsePlatforms(platform).join(",");
    if (orchestrator !== undefined) changes.orchestrator = parseOrchestrator(orchestrator) ?? "";
    if (priority !== undefined) changes.modelPriority = commaList(priority).map(parseOrchestrator).join(",");
    if (Object.keys(changes).length > 0) saveDefaults(changes);

    const saved = readDefaults();
    const result = {
      file: defaultsPath() ?? null,
      language: saved.language || null,
      platforms: commaList(saved.platforms),
      orchestrator: saved.orchestrator || null,
      model_priority: commaList(saved.modelPriority),
    };
    const shown = (value: string | string[] | null): string => String(value ?? "") || "not set";
    const rows = Object.entries(result).map(([key, value]) => [key.replace("_", " "), shown(value)]);
    report(result, options, () => table(rows));
    return Exit.done;
  },
});
