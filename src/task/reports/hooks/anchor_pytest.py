"""pytest. PYTEST_PLUGINS would fail a command that sets its own PYTHONPATH, so the plugin is registered from here."""
import os

from anchor_journal import Journal


class AnchorReport:
    def __init__(self, journal, config):
        self.journal = journal
        self.config = config
        self.outcomes = {}

    def path_of(self, node_id):
        return os.path.join(str(getattr(self.config, "rootpath", None) or self.config.rootdir), node_id.split("::")[0])

    def record(self, node_id, status, message=None):
        title = node_id.partition("::")[2] or node_id
        self.journal.write(test=title, file=self.path_of(node_id), status=status, message=message)

    def pytest_collectreport(self, report):
        if report.failed:
            self.journal.write(broken=self.path_of(report.nodeid), message=describe(report))
        elif report.skipped:
            self.record(report.nodeid + "::the whole file", "skipped")

    def pytest_deselected(self, items):
        for item in items:
            self.record(item.nodeid, "skipped")

    def pytest_runtest_logreport(self, report):
        """Called for set-up, the test, any subtests and teardown. The first failure decides."""
        has_failed = self.outcomes.get(report.nodeid, {}).get("status") == "failed"
        if report.outcome not in ("passed", "failed", "skipped"):
            # A plugin will try the test again, and only the last try counts. Some leave the call out instead.
            self.outcomes.pop(report.nodeid, None)
        elif report.failed and not has_failed:
            self.outcomes[report.nodeid] = {"status": "failed", "message": describe(report)}
        elif (report.when == "call" or report.when == "setup" and report.skipped) and not has_failed:
            passed = report.passed and not hasattr(report, "wasxfail")
            self.outcomes[report.nodeid] = {"status": "passed" if passed else "skipped"}
        # A worker of pytest-xdist that crashed reports one phase, "???".
        if report.when not in ("setup", "call") and report.nodeid in self.outcomes:
            self.record(report.nodeid, **self.outcomes.pop(report.nodeid))

    def pytest_keyboard_interrupt(self, excinfo):
        if excinfo.typename == "Exit":
            self.journal.write(unfinished="pytest.exit() ended the run")


def describe(report):
    """The lines that pytest marks as the error, and the places on the way to it."""
    text = report.longreprtext
    errors = [line[1:].strip() for line in text.splitlines() if line.startswith("E ")]
    entries = getattr(getattr(report.longrepr, "reprtraceback", None), "reprentries", [])
    places = [entry.reprfileloc for entry in entries if getattr(entry, "reprfileloc", None)]
    frames = ['  File "%s", line %s' % (os.path.abspath(place.path), place.lineno) for place in places]
    return "\n".join(errors + frames) + "\n" if errors else text


def install(module):
    get_config = module.get_config

    def get_config_with_plugin(*args, **options):
        config = get_config(*args, **options)
        journal = Journal.open("pytest")
        if journal:
            config.pluginmanager.register(AnchorReport(journal, config))
            config.add_cleanup(journal.finish)
        return config

    module.get_config = get_config_with_plugin
