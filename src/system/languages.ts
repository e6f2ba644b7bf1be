import { AnchorError } from "../base/errors.ts";
import { didYouMean } from "../base/nearest.ts";
import type { ProjectFiles } from "./project-files.ts";
import { hasPythonTests, PYTHON_MARKERS, pythonTestCommand } from "./test-commands/python.ts";
import { DENO_CONFIGS, hasScriptTests, scriptTestCommand } from "./test-commands/scripts.ts";
import { cargoTestCommand, goTestCommand } from "./test-commands/workspaces.ts";

export interface Language {
  title: string;
  aliases?: string[];
  idiom: string;
  /** The file at the project's top that shows this language, if there is one. */
  marker(files: ProjectFiles): string | undefined;
  testCommand(files: ProjectFiles): string | undefined;
  /** For a language whose marker may be there only for tools, with the tests in the folders below. */
  hasTests?(files: ProjectFiles): boolean;
}

const JVM_BUILD_FILES = ["pom.xml", "build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"];
const C_BUILD_FILES = ["CMakeLists.txt", "meson.build", "configure.ac", "*.vcxproj"];
/** `kotlin("jvm")`, `id "org.jetbrains.kotlin.jvm"` */
const KOTLIN_PLUGIN = /kotlin\("(jvm|android|multiplatform)"\)|jetbrains\.kotlin|plugins\.kotlin/;

/**
 * In order of precedence. Languages whose markers often sit in another language's project come late: a Gemfile for
 * release scripts, CMake for a native extension, package.json for a front end.
 */
export const LANGUAGES = {
  rust: {
    title: "Rust",
    idiom: "small traits, generics and enums. Pass dependencies in, and return `Result` for what can fail.",
    marker: (files) => files.find("Cargo.toml"),
    testCommand: cargoTestCommand,
  },
  go: {
    title: "Go",
    aliases: ["golang"],
    idiom: "small interfaces, declared where they are used, and struct embedding. Return errors.",
    marker: (files) => files.find("go.mod", "go.work"),
    testCommand: goTestCommand,
  },
  elixir: {
    title: "Elixir",
    idiom: "small functions in pipelines, with behaviours and protocols as seams. Use a process only to hold state.",
    marker: (files) => files.find("mix.exs"),
    testCommand: () => "mix test",
  },
  swift: {
    title: "Swift",
    idiom: "protocols, extensions and value types, in place of subclasses.",
    marker: (files) => files.find("Package.swift", "*.xcodeproj"),
    testCommand: (files) =>
      files.find("*.xcodeproj") && !files.find("Package.swift") ? "xcodebuild test" : "swift test",
  },
  kotlin: {
    title: "Kotlin",
    idiom: "interfaces, delegation with `by` and sealed types. Inject through the constructor, and keep classes final.",
    // A .kts build script alone shows nothing: Java projects use them too.
    marker: (files) =>
      files.find("src/main/kotlin") ?? JVM_BUILD_FILES.find((name) => KOTLIN_PLUGIN.test(files.text(name))),
    testCommand: jvmTestCommand,
  },
  java: {
    title: "Java",
    idiom: "narrow interfaces and records. Inject through the constructor, and delegate in place of extending.",
    marker: (files) => files.find(...JVM_BUILD_FILES),
    testCommand: jvmTestCommand,
  },
  csharp: {
    title: "C#",
    aliases: ["c#", "dotnet", ".net"],
    idiom: "narrow interfaces and records. Inject through the constructor, and keep classes sealed.",
    marker: (files) => files.find("*.csproj") ?? (files.find("*.vcxproj") ? undefined : files.find("*.sln", "*.slnx")),
    testCommand: () => "dotnet test",
  },
  php: {
    title: "PHP",
    idiom: "interfaces and final classes. Inject through the constructor, and keep traits small.",
    marker: (files) => files.find("composer.json"),
    testCommand: (files) => files.json("composer.json").scripts?.test ? "composer test" : "vendor/bin/phpunit",
  },
  python: {
    title: "Python",
    aliases: ["py"],
    idiom: "`Protocol`s or narrow ABCs, dataclasses and plain functions. Pass collaborators in.",
    marker: (files) =>
      // C and C++ projects keep a requirements.txt for their build and docs scripts.
      files.find(...PYTHON_MARKERS) ??
        (files.find(...C_BUILD_FILES) ? undefined : files.find("requirements.txt")),
    testCommand: pythonTestCommand,
    hasTests: hasPythonTests,
  },
  ruby: {
    title: "Ruby",
    aliases: ["rails"],
    idiom: "modules and small duck-typed objects. Pass collaborators in.",
    marker: (files) => files.find("Gemfile", "*.gemspec"),
    testCommand: rubyTestCommand,
  },
  cpp: {
    title: "C/C++",
    aliases: ["c", "c++", "c/c++"],
    idiom: "small modules behind narrow headers. In C, opaque structs; in C++, RAII members and templates.",
    marker: (files) => files.find(...C_BUILD_FILES, "*.c", "*.cc", "*.cpp", "src/*.c", "src/*.cc", "src/*.cpp"),
    testCommand: cTestCommand,
  },
  typescript: {
    title: "TypeScript",
    aliases: ["ts", "deno"],
    idiom: "narrow interfaces, union types and plain functions. Pass dependencies in.",
    marker: (files) =>
      files.find("tsconfig.json", ...DENO_CONFIGS) ??
        (files.json("package.json").devDependencies?.typescript ? "package.json" : undefined),
    testCommand: scriptTestCommand,
    hasTests: hasScriptTests,
  },
  javascript: {
    title: "JavaScript",
    aliases: ["js", "node", "nodejs"],
    idiom: "small modules, plain functions and objects with narrow interfaces. Pass dependencies in.",
    marker: (files) => files.find("package.json"),
    testCommand: scriptTestCommand,
    hasTests: hasScriptTests,
  },
  other: {
    title: "not specified",
    idiom: "small units behind narrow interfaces, combined in the language's own way. Pass dependencies in.",
    marker: () => undefined,
    testCommand: otherTestCommand,
  },
} satisfies Record<string, Language>;

export type LanguageName = keyof typeof LANGUAGES;
export const LANGUAGE_NAMES = Object.keys(LANGUAGES) as LanguageName[];

export function detectLanguage(files: ProjectFiles): { name: LanguageName; marker: string } | undefined {
  for (const name of LANGUAGE_NAMES) {
    const marker = LANGUAGES[name].marker(files);
    if (marker) return { name, marker };
  }
}

export function findLanguage(typed: string): LanguageName | undefined {
  const wanted = typed.trim().toLowerCase();
  return LANGUAGE_NAMES.find((name) => {
    const { aliases }: Language = LANGUAGES[name];
    return name === wanted || aliases?.includes(wanted);
  });
}

export function parseLanguage(typed: string): LanguageName {
  const name = findLanguage(typed);
  if (name) return name;
  throw new AnchorError(
    `There is no language "${typed}". ${didYouMean(typed, LANGUAGE_NAMES)} Known: ${LANGUAGE_NAMES.join(", ")}.`,
  );
}

function jvmTestCommand(files: ProjectFiles): string {
  if (files.find("pom.xml")) return files.find("mvnw") ? "./mvnw test" : "mvn test";
  return files.find("gradlew") ? "./gradlew test" : "gradle test";
}

function rubyTestCommand(files: ProjectFiles): string {
  if (files.find(".rspec", "spec")) return "bundle exec rspec";
  return files.find("bin/rails") ? "bin/rails test" : "bundle exec rake test";
}

function cTestCommand(files: ProjectFiles): string {
  if (files.find("CMakeLists.txt")) return "cmake --build build && ctest --test-dir build";
  if (files.find("meson.build")) return "meson test -C build";
  return files.find("configure.ac") ? "make check" : "make test";
}

function otherTestCommand(files: ProjectFiles): string | undefined {
  if (/^test:/m.test(files.text("Makefile"))) return "make test";
  // A few Python scripts and their tests need no marker file.
  return files.find("*.py", "tests/*.py") && hasPythonTests(files) ? pythonTestCommand(files) : undefined;
}
