// This lists what makes a page hard to read: weak contrast, a state in colour alone, a control without a name, or a page wider than its window.
(() => {
  const faults = [];
  const channels = (colour) => colour.match(/[\d.]+/g).map(Number);
  const luminance = (colour) => {
    const [r, g, b] = channels(colour).map((c) => (c / 255 <= 0.04045 ? c / 255 / 12.92 : ((c / 255 + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const background = (element) => {
    const colour = getComputedStyle(element).backgroundColor;
    return channels(colour)[3] === 0 ? background(element.parentElement) : colour;
  };
  const shown = [...document.body.querySelectorAll("*")].filter((element) => element.checkVisibility());
  for (const element of shown) {
    const hasText = [...element.childNodes].some((node) => node.nodeType === Node.TEXT_NODE && node.data.trim());
    const [ink, paper] = [luminance(getComputedStyle(element).color), luminance(background(element))];
    const contrast = Math.max(ink / paper, paper / ink);
    if (hasText && contrast < 4.5) faults.push(`contrast ${contrast.toFixed(2)} in ${element.outerHTML}`);
    if (element.matches(".badge, .cell, .verdict")) {
      const tone = element.classList[1];
      if (!element.querySelector(`use[href="#shape-${tone}"]`) || !document.getElementById(`shape-${tone}`) || !element.textContent.trim()) {
        faults.push(`only colour in ${element.outerHTML}`);
      }
    }
    if (element.matches("a, button, input") && !(element.labels?.length || element.textContent.trim())) faults.push(`no name for ${element.outerHTML}`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page is wider than its window");
  if (document.querySelectorAll("h1").length !== 1) faults.push("there is not one heading");
  return faults.join("\n");
})()
