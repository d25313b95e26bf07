// Runs before the first paint, so that the page never flashes in the other theme while WASM loads.
document.documentElement.dataset.theme = localStorage.getItem("theme") ?? "system";
