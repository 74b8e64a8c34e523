// Start the page from the top down, so that it can be used while the lower plots are drawn.

import { startAddress } from "linmed/address";
import { startAssociations } from "linmed/associations";
import { startChosen } from "linmed/chosen";
import { unpack } from "linmed/data";
import { byId, copyButton } from "linmed/elements";
import { startGenome } from "linmed/genome";
import { startHeatmap } from "linmed/heatmap";
import { startOncoprint } from "linmed/oncoprint";
import { startPhenotypes } from "linmed/phenotypes";
import { startPower } from "linmed/power";
import { startQuality } from "linmed/quality";
import { rocDrawings } from "linmed/roc";
import { startSample } from "linmed/sample";
import { startTables } from "linmed/tables";
import { startToolbar } from "linmed/toolbar";

async function inTurns(steps) {
  for (const step of steps) {
    await step();
    await new Promise((resume) => setTimeout(resume));
  }
}

byId("methods-text").after(copyButton("Copy text", byId("methods-text")));
await unpack(byId("data").textContent);
startPhenotypes();
startAddress();
startToolbar();
startChosen();
startTables();
// An address that holds a view was sent for that view's sake.
if (location.hash.includes("=") && !scrollY) byId("workspace").scrollIntoView();
await inTurns([startGenome, startSample, startHeatmap]);
performance.mark("usable");
await inTurns([startOncoprint, startAssociations, startPower, ...rocDrawings(), startQuality]);
document.body.dataset.state = "complete";
