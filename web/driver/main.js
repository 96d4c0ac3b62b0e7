// The driver's page.
import { inCity, openShell } from "../shared/shell.js";
import { earnings } from "./earnings.js";
import { startShift } from "./shift.js";
import { work } from "./work.js";

openShell("driver", { Work: work, Earnings: inCity(earnings) }, { start: startShift });
