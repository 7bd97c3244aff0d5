// This runs before the first paint, so that neither the wrong theme nor the sign-in form flashes.
{
  const page = document.documentElement;
  page.classList.add("has-script");
  page.classList.toggle("insecure", !window.isSecureContext);
  try {
    page.dataset.theme = localStorage.getItem("theme") ?? "auto";
    page.classList.toggle("signing-in", sessionStorage.getItem("token") !== null);
  } catch {
    // A browser that stores nothing still shows pages.
  }
}
