// MLflow applies a link's view once, and forgets its columns at a reload. What it remembers is in
// localStorage, so the view goes there, as if the user had set it by hand.
function keepView(key, view) {
  const link = location.hash.match(new RegExp(`^#/experiments/(\\d+)/runs.*(&viewStateShareKey=${key})$`));
  if (!link) return;
  const place = `MLflowLocalStorage-1.1-ExperimentPage-["${link[1]}"]-ReactComponentState`;
  localStorage.setItem(place, JSON.stringify({ ...JSON.parse(localStorage.getItem(place)), ...view }));
  localStorage.setItem("mlflow.workflowType_v1", '"machine_learning"');
  localStorage.setItem("mlflow.assistant.fab.autoOpenedOnFirstLoad_v1", "true"); // it hides columns
  history.replaceState(null, "", location.hash.replace(link[2], ""));
}
