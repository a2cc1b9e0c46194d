// A job's model as the server describes it, and the form fields that follow from it.

import { get } from "../../shell/api.js";
import { FORMS, capital } from "../format.js";
import {
  checkField, choiceField, fileField, linesField, numberField, textField, wide,
} from "./fields.js";

/** @typedef {Record<string, any>} Schema JSON Schema, with the "x-" traits of an option. */

/** @type {Record<string, Schema> | undefined} */
let schemas;

/**
 * @param {string} kind
 * @param {"Submission" | "Extension" | "Keeping"} purpose
 * @returns {Promise<Model | null>} Null if the kind has no such model.
 */
export async function loadModel(kind, purpose) {
  const schema = (await loadSchemas())[capital(kind) + purpose];
  return schema ? new Model(schema) : null;
}

/** @returns {Promise<Record<string, Schema>>} */
async function loadSchemas() {
  return (schemas ??= (await get("/openapi.json", {})).components.schemas);
}

/** The server's kinds that have no form of their own. A replay is started from its game, and a
 * league's job from its league. */
export async function otherKinds() {
  const submissions = Object.entries(await loadSchemas()).filter(([name]) => name.endsWith("Submission"));
  const kinds = submissions.map(([, it]) => it.properties.kind.const);
  return kinds.filter((it) => !Object.hasOwn(FORMS, it) && !["replay", "league"].includes(it));
}

/** A description is also a command's help, which spells keys and commands as they are typed. */
const inWords = (text = "") => text.replaceAll("_", " ").replace("`plyworks train`", "a training");

/** It notes the keys that a form has placed, so that `rest` can give the others. */
export class Model {
  /** @param {Schema} schema */
  constructor(schema) {
    this.schema = schema;
    this.placed = new Set(["kind"]);
  }

  /**
   * For keys that the form sets in its own way, or has no use for.
   * @param {string[]} keys
   */
  omit(...keys) {
    for (const key of keys) this.placed.add(key);
    return this;
  }

  /**
   * A key's schema, with the first of several types.
   * @param {string} key
   * @returns {Schema}
   */
  about(key) {
    const schema = this.schema.properties[key];
    return { ...schema.anyOf?.[0], ...schema };
  }

  /**
   * The model of a key that holds a table, or a list of them.
   * @param {string} key
   */
  table(key) {
    this.omit(key);
    const about = this.about(key);
    return new Model(schemas?.[(about.items ?? about).$ref.split("/").pop()] ?? {});
  }

  /**
   * Left empty, it leaves the default to the server. A required one is filled in.
   * @param {string} key
   * @param {string} [label] Without one, the key's name serves, and its description is the hint.
   * @param {Record<string, any>} [attributes]
   * @returns {HTMLElement | null} Null for a table or a list.
   */
  field(key, label, attributes = {}) {
    this.omit(key);
    const about = this.about(key);
    const name = label ?? capital(key.replace(/_mb$/, ", in MB").replaceAll("_", " "));
    const hint = attributes.hint ?? (label ? undefined : inWords(about.description));
    const usual = about["x-usual"] ?? about.default;
    const required = attributes.required ?? this.schema.required?.includes(key);
    const shown = { hint, required, placeholder: usual == null ? null : capital(String(usual)) };
    if (about["x-file"] === "lines") return linesField(key, name, hint);
    if (about["x-file"]) return fileField(key, name, about["x-file"], { hint });
    if (about.enum) return choiceField(key, name, [...(usual ? [] : [""]), ...about.enum], usual);
    if (about.type === "boolean") return wide(checkField(key, label ?? hint, usual === true));
    if (about.type === "string") {
      return textField(key, name, { ...shown, maxlength: about.maxLength, ...attributes });
    }
    if (about.type !== "integer" && about.type !== "number") return null;
    const number = {
      value: required ? (about["x-suggested"] ?? usual) : null,
      min: about.minimum ?? about.exclusiveMinimum,
      max: about.maximum ?? about.exclusiveMaximum,
      step: about.type === "number" ? "any" : null,
    };
    return numberField(key, name, { ...shown, ...number, ...attributes });
  }

  /**
   * A field for each plain key that has none yet.
   * @param {(about: Schema) => boolean} [isWanted]
   */
  rest(isWanted = () => true) {
    return Object.keys(this.schema.properties)
      .filter((key) => !this.placed.has(key) && isWanted(this.about(key)))
      .flatMap((key) => this.field(key) ?? []);
  }
}
