// Goes through every part of the page in one browser, as a user would.

import { after } from "node:test";
import { close } from "./support.js";
import "./watch.js";
import "./train.js";
import "./home.js";
import "./play.js";
import "./whole.js";

after(close);
