import { absent } from "./values.mjs";
