// One request, with every failure turned into a sentence that a person can read.
class Failure extends Error {
  constructor(code, detail, status = 0) {
    super(detail);
    Object.assign(this, { code, status });
  }
}

const unreachable = () => new Failure("unreachable", "Notewell cannot be reached. Check your connection.");

function failureOf(status, problem) {
  return new Failure(
    problem?.code ?? "unavailable",
    problem?.detail ?? `Notewell answered with status ${status}.`,
    status,
  );
}

export async function send(method, path, credentials, { body, signal } = {}) {
  const response = await fetch(path, {
    method,
    signal,
    cache: "no-store",
    body: JSON.stringify(body),
    headers: {
      Authorization: `Bearer ${credentials}`,
      ...(body && { "Content-Type": "application/json" }),
    },
  }).catch(() => Promise.reject(unreachable()));
  if (!response.ok) throw failureOf(response.status, await response.json().catch(() => null));
  return response;
}

export const jsonOf = (response) => (response.status === 204 ? null : response.json());

/** Unlike `fetch`, this reports how much has been sent. */
export function sendFile(path, credentials, file, onProgress) {
  return new Promise((resolve, reject) => {
    const [request, form] = [new XMLHttpRequest(), new FormData()];
    form.append("file", file);
    request.open("POST", path);
    request.responseType = "json";
    request.setRequestHeader("Authorization", `Bearer ${credentials}`);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(unreachable());
    request.onload = () =>
      request.status < 300 ? resolve(request.response) : reject(failureOf(request.status, request.response));
    request.send(form);
  });
}
