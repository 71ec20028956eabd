const { participant } = document.body.dataset;

/** Send JSON and return the reply. A failure throws an error whose message is for the reader. */
export async function post(path, body = {}) {
  const headers = { "Content-Type": "application/json" };
  // A tab left open must not answer for whoever signed in next.
  if (participant) headers["X-Participant"] = participant;
  const request = { method: "POST", headers, body: JSON.stringify(body), signal: AbortSignal.timeout(30000) };
  let response, reply;
  try {
    response = await fetch(path, request);
    reply = response.status === 413 ? { detail: "That is too large to send." } : await response.json();
  } catch {
    throw new Error("The server cannot be reached. Your work is still here, so try again.");
  }
  if (!response.ok) throw new Error(reply.detail);
  return reply;
}
