// Chooses a project's settings: a flag, else what the project already says, else a guess, else the saved default.
import { findConventions, parseOrchestrator, preferredOrchestrator } from "../system/conventions.ts";
import { detectLanguage, findLanguage, type LanguageName, LANGUAGES } from "../system/languages.ts";
import { ProjectFiles } from "../system/project-files.ts";
import { usualTestCommand } from "../system/test-commands/usual.ts";
import { commaList, type Defaults, readDefaults } from "./defaults.ts";
import type { Settings } from "./manifest.ts";
import { findPlatform } from "./platforms.ts";
import type { PythonProject } from "./python.ts";

export interface GivenSettings {
  language?: LanguageName;
  platforms?: string[];
  /** Asks a person. Absent when there is nobody to ask. */
  askLanguage?(proposal: LanguageName | undefined): Promise<LanguageName>;
}

export interface ChosenSettings {
  settings: Settings;
  orchestrator: string | undefined;
  /** Where a newly chosen language came from, in a sentence. */
  languageNote?: string;
}

export async function chooseSettings(
  root: string,
  given: GivenSettings,
  { recorded, python }: { recorded?: Settings; python?: PythonProject },
): Promise<ChosenSettings> {
  const defaults = readDefaults();
  const files = new ProjectFiles(root);
  const hasConventions = findConventions(root) !== undefined;
  const known = given.language ?? recorded?.language ?? findLanguage(python?.framework ?? "");
  const { language, languageNote } = known
    ? { language: known, languageNote: undefined }
    : await guessLanguage(files, defaults, hasConventions ? undefined : given.askLanguage);

  const named = given.platforms ?? [];
  const earlier = recorded?.platforms ?? python?.platforms ?? (named.length > 0 ? [] : commaList(defaults.platforms));
  const keepsCommand = recorded?.language && !given.language;
  const settings: Settings = {
    language,
    test_command: keepsCommand ? recorded.test_command : usualTestCommand(files, language ?? "other") ?? null,
    platforms: [...new Set([...earlier.flatMap((name) => findPlatform(name) ?? []), ...named])],
    model_priority: (recorded ?? python)?.model_priority ?? commaList(defaults.modelPriority),
  };
  // With no orchestrator saved, the last model in the priority plans, as in the Python version.
  const fallback = python?.preferred_orchestrator || defaults.orchestrator || settings.model_priority.at(-1) || "";
  const orchestrator = hasConventions ? preferredOrchestrator(root) : parseOrchestrator(fallback);
  return { settings, orchestrator, languageNote };
}

async function guessLanguage(
  files: ProjectFiles,
  defaults: Defaults,
  ask: GivenSettings["askLanguage"],
): Promise<{ language: LanguageName | null; languageNote?: string }> {
  const detected = detectLanguage(files);
  if (detected) {
    const languageNote = `Language: ${LANGUAGES[detected.name].title}, from ${detected.marker}.`;
    return { language: detected.name, languageNote };
  }
  const saved = findLanguage(defaults.language);
  if (ask) return { language: await ask(saved) };
  const choice = saved ? `your saved default, ${LANGUAGES[saved].title}` : "a generic idiom";
  return {
    language: saved ?? null,
    languageNote: `No marker file shows the language, so the conventions use ${choice}. Set it with --language NAME.`,
  };
}
