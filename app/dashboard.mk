.PHONY: lint-dashboard format-dashboard

DASHBOARD_TOOLS := app/dashboard/node_modules/.package-lock.json

# Checks the browser code against the API's types, and lints it.
lint-dashboard: $(DASHBOARD_TOOLS)
	cd app/dashboard && npm run --silent check

format-dashboard: $(DASHBOARD_TOOLS)
	cd app/dashboard && npm run --silent format

$(DASHBOARD_TOOLS): app/dashboard/package-lock.json
	@scripts/need node npm
	cd app/dashboard && npm ci --ignore-scripts

CI_TARGETS += lint-dashboard
