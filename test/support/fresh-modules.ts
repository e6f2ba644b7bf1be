// Test files share a process, which spares each its start and the loading of the SDKs. Anchor's own modules start anew.
import { vi } from "vitest";

vi.resetModules();
