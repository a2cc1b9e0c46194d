// Reads a chosen file as editors, Windows and spreadsheets really save it.

const LARGEST_BYTES = 256 * 2 ** 20;

export async function readText(file) {
  // The browser reads UTF-8 and UTF-16, and puts U+FFFD for bytes that are neither.
  const text = await read(file, "readAsText");
  if (text.includes("\0") || text.includes("\ufffd")) {
    throw new Error(`${file.name} is not a text file in UTF-8 or UTF-16: save it as UTF-8.`);
  }
  return text
    .normalize("NFC")
    .replace(/[\ufeff\u200b\x1a]/g, "")
    .replace(/[\u00a0\u202f]/g, " ")
    .replace(/\r+\n|\r/g, "\n");
}

export async function readBase64(file) {
  return (await read(file, "readAsDataURL")).split("base64,")[1] ?? "";
}

function read(file, method) {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result);
    reader.onerror = () => reject(reader.error);
    reader[method](withinLimit(file));
  });
}

/** Gives a file field the content that it had in an earlier job. */
export function putFile(input, content, form, name = "As in the earlier job") {
  const bytes = form === "base64" && Uint8Array.from(atob(content), (it) => it.charCodeAt(0));
  const files = new DataTransfer();
  files.items.add(new File([bytes || content], name));
  input.files = files.files;
}

function withinLimit(file) {
  if (file.size > LARGEST_BYTES) throw new Error(`${file.name} is larger than the limit of 256 MiB.`);
  return file;
}
