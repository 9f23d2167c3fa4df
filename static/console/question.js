// One dialog for every question. Its fields come from a template in dialogs.html.
import { notify } from "../shell/dom.js";

const dialog = document.getElementById("question");
const form = dialog.querySelector("form");
const [confirm, cancel] = form.querySelectorAll(".actions button");
const problem = form.querySelector("[role=alert]");

/** `send` gets the answers. If it fails they are kept, with the reason, unless someone else has acted first. */
export function ask(name, { title, verb, prepare = () => {}, send }) {
  form.querySelector("div").replaceChildren(document.getElementById(`ask-${name}`).content.cloneNode(true));
  form.querySelector("h2").textContent = title;
  [confirm.textContent, problem.textContent] = [verb, ""];
  cancel.onclick = () => dialog.close();
  form.oninput = null;
  form.onsubmit = async (event) => {
    event.preventDefault();
    confirm.disabled = true;
    try {
      await send(Object.fromEntries(new FormData(form)));
      dialog.close();
    } catch (error) {
      problem.textContent = error.message;
      if (error.status === 409) {
        dialog.close();
        notify(error.message);
      }
    }
    confirm.disabled = false;
  };
  prepare(form);
  dialog.showModal();
}
