// What the node says by a code and its arguments, in English and Vietnamese. Where the English is empty, the
// node's own text is shown. {0} stands for the first argument, and {0:day} names how to show it.

import { cellCodes } from "./codes/cells.js";
import { fileCodes } from "./codes/files.js";
import { requestCodes } from "./codes/requests.js";
import { warningCodes } from "./codes/warnings.js";

export const codes = { ...cellCodes, ...fileCodes, ...requestCodes, ...warningCodes };
