// The page's sentences in Vietnamese, by their English. tsc refuses a `t` whose sentence is not here.

import { administration } from "./vietnamese/administration.js";
import { common } from "./vietnamese/common.js";
import { consortium } from "./vietnamese/consortium.js";
import { desk } from "./vietnamese/desk.js";
import { list } from "./vietnamese/list.js";

export const vietnamese = { ...common, ...desk, ...list, ...consortium, ...administration };
