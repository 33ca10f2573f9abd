// Every page, in the order of the navigation.

import { activityPage } from "./pages/activity.js";
import { articlePage } from "./pages/article.js";
import { articlesPage } from "./pages/articles.js";
import { boardsPage } from "./pages/boards.js";
import { formulaPage } from "./pages/formula.js";
import { historyPage } from "./pages/history.js";
import { jobsPage } from "./pages/jobs.js";
import { keysPage } from "./pages/keys.js";
import { pipelinePage } from "./pages/pipeline.js";
import { rulesPage } from "./pages/rules.js";
import { searchesPage } from "./pages/searches.js";
import { statisticsPage } from "./pages/statistics.js";

/**
 * @typedef {object} Route
 * @property {string} title
 * @property {(visit: Visit) => Child} draw
 * @property {import("./lib/session.js").Right} needs
 * @property {string} [group] The heading above it in the navigation.
 * @property {import("./ui/icons.js").IconName} [icon]
 * @property {string} [under] For a page outside the navigation, the one that it belongs to.
 */

/** @type {Map<string, Route>} */
export const routes = new Map([
  ["boards", { title: "Boards", draw: boardsPage, needs: "read", group: "Audience", icon: "boards" }],
  ["articles", { title: "Articles", draw: articlesPage, needs: "read", group: "Audience", icon: "article" }],
  ["article", { title: "Article", draw: articlePage, needs: "read", under: "articles" }],
  ["statistics", { title: "Statistics", draw: statisticsPage, needs: "read", group: "Audience", icon: "chart" }],
  ["searches", { title: "Searches", draw: searchesPage, needs: "read", group: "Audience", icon: "search" }],
  ["history", { title: "History", draw: historyPage, needs: "read", group: "Audience", icon: "clock" }],
  ["rules", { title: "Rules", draw: rulesPage, needs: "edit", group: "Editorial", icon: "pin" }],
  ["formula", { title: "Formula", draw: formulaPage, needs: "edit", group: "Editorial", icon: "sliders" }],
  ["activity", { title: "Activity", draw: activityPage, needs: "edit", group: "Editorial", icon: "list" }],
  ["pipeline", { title: "Pipeline", draw: pipelinePage, needs: "read", group: "System", icon: "pulse" }],
  ["jobs", { title: "Jobs", draw: jobsPage, needs: "edit", group: "System", icon: "repeat" }],
  ["keys", { title: "Keys", draw: keysPage, needs: "administer", group: "System", icon: "key" }],
]);
