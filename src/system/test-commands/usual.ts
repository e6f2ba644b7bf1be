// The usual test command for a project, which may be several projects side by side.
import { shellQuote } from "../../base/shell.ts";
import { detectLanguage, type Language, type LanguageName, LANGUAGES } from "../languages.ts";
import type { ProjectFiles } from "../project-files.ts";

/** A part of the product, even beside a top that has tests of its own. */
const ALWAYS_A_PART = /^(?:back|front)-?end$/i;
const NEVER_A_PART = /^(?:docs?|website|examples?|samples?|demos?|templates?|fixtures|third[-_]party|external)$/i;

export function usualTestCommand(files: ProjectFiles, name: LanguageName = languageOf(files)): string | undefined {
  const top: Language = LANGUAGES[name];
  const own = testsOf(files, top);
  const parts = files.folders().filter((folder) => own ? ALWAYS_A_PART.test(folder) : !NEVER_A_PART.test(folder));
  const ofParts = parts.flatMap((folder) => {
    const inner = files.within(folder);
    const language = languageOf(inner);
    // The top's command is taken to cover a part that is tested with the same tools, and a Makefile's to cover all.
    const isCovered = own && (LANGUAGES[language].testCommand === top.testCommand || own === "make test");
    const command = !isCovered && language !== "other" && testsOf(inner, LANGUAGES[language]);
    return command ? [`(cd ${shellQuote(folder)} && ${command})`] : [];
  });
  return [own, ...ofParts].filter(Boolean).join(" && ") || top.testCommand(files);
}

function languageOf(files: ProjectFiles): LanguageName {
  return detectLanguage(files)?.name ?? "other";
}

/** The command, unless the files show that it would find no test. */
function testsOf(files: ProjectFiles, { hasTests, testCommand }: Language): string | undefined {
  return !hasTests || hasTests(files) ? testCommand(files) : undefined;
}
