// Reads a chosen file as editors, Windows and spreadsheets really save it.

const LARGEST_BYTES = 256 * 2 ** 20;

export async function readText(file) {
  const text = decode(new Uint8Array(await withinLimit(file).arrayBuffer()));
  if (text.includes("\0")) throw new Error(`${file.name} is not a text file: save it as plain text.`);
  return text
    .normalize("NFC")
    .replace(/[\ufeff\u200b\x1a]/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/\r+\n|\r/g, "\n");
}

export function readBase64(file) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.split("base64,")[1] ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(withinLimit(file));
  });
}

/** Gives a file field the content that it had in an earlier job. */
export function putFile(input, content, form) {
  const bytes = form === "base64" && Uint8Array.from(atob(content), (it) => it.charCodeAt(0));
  const files = new DataTransfer();
  files.items.add(new File([bytes || content], "As in the earlier job"));
  input.files = files.files;
}

function withinLimit(file) {
  if (file.size > LARGEST_BYTES) throw new Error(`${file.name} is larger than the limit of 256 MiB.`);
  return file;
}

function decode(bytes) {
  const [first, second] = bytes;
  const as = (encoding, options) => new TextDecoder(encoding, options).decode(bytes);
  if ((first === 0xfe && second === 0xff) || first === 0) return as("utf-16be");
  if ((first === 0xff && second === 0xfe) || second === 0) return as("utf-16le");
  try {
    return as("utf-8", { fatal: true });
  } catch {
    return as("windows-1252");
  }
}
