// Runs before the first paint, so that the page never flashes in the other theme while WASM loads.
const { dataset } = document.documentElement;
dataset.theme = localStorage.getItem(`${dataset.prefix}theme`) ?? "system";
