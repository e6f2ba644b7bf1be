"""Found through PYTHONPATH by every Python process of a check. It hooks pytest and unittest if they are imported."""
import atexit
import importlib.machinery
import importlib.util
import os
import sys

FOLDER = os.path.dirname(__file__)
HOOKS = {"_pytest.config": "anchor_pytest", "unittest": "anchor_unittest"}


def load(name, folders):
    spec = importlib.machinery.PathFinder.find_spec(name, folders)
    if spec:
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
        return module


class HookAfterImport:
    def find_spec(self, name, path=None, target=None):
        spec = name in HOOKS and importlib.machinery.PathFinder.find_spec(name, path)
        if not spec:
            return None
        execute = spec.loader.exec_module

        def execute_and_hook(module):
            execute(module)
            try:
                "anchor_journal" in sys.modules or load("anchor_journal", [FOLDER])
                load(HOOKS.pop(name), [FOLDER]).install(module)
            except Exception:
                pass  # A hook that fails costs the report, and never the run.

        spec.loader.exec_module = execute_and_hook
        return spec


def log_loaded_files(log):
    """For a check in a worktree, which must not load the main checkout's files."""
    try:
        # Not getattr, which would make a lazy module load.
        modules = [module for module in list(sys.modules.values()) if type(module) is type(sys)]
        files = [vars(module).get("__file__") for module in modules]
        text = "".join(os.path.realpath(file) + "\n" for file in files if isinstance(file, str))
        os.write(os.open(log, os.O_WRONLY | os.O_APPEND), os.fsencode(text))
    except OSError:
        pass  # The check is over, or this process may not write there.


if "ANCHOR_LOADED_FILES" in os.environ:
    atexit.register(log_loaded_files, os.environ["ANCHOR_LOADED_FILES"])

sys.path[:] = [entry for entry in sys.path if entry != FOLDER]
if os.environ.get("ANCHOR_TEST_HOOKS") == FOLDER:
    sys.meta_path.insert(0, HookAfterImport())

# This file hides the one that the system or the project may have.
load("sitecustomize", sys.path)
