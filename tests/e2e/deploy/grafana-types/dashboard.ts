import type { Dashboard, Panel } from "@grafana/schema";
import type * as Stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as Timeline from "@grafana/schema/dist/esm/raw/composable/statetimeline/panelcfg/x/StateTimelinePanelCfg_types.gen";
import type * as Table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as Graph from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// JSON holds an enum's value, which TypeScript does not take for the enum itself.
type Json<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Json<T[K]> } : T;

// Grafana leaves a panel's options untyped, and publishes them for each type of panel.
type Typed<Name, Options> = Omit<Panel, "type" | "options"> & { type: Name; options: Partial<Options> };

export type DashboardFile = Json<
  Omit<Dashboard, "panels"> & {
    panels: Array<
      | Typed<"stat", Stat.Options>
      | Typed<"state-timeline", Timeline.Options>
      | Typed<"table", Table.Options>
      | Typed<"timeseries", Graph.Options>
    >;
  }
>;
