// Debian has no types for Leaflet, and docs/openapi.yaml describes the API's JSON.
declare module "*/leaflet.esm.min.js";
type Json = any;
type Leaflet = any;
type Point = { lat: number; lon: number };
type End = "pickup" | "dropoff";
type Ends = { pickup?: Point; dropoff?: Point };
type Content = Node | string | number | false | null | undefined | Content[];

// web/write_constants.py generates this module when the pages are assembled.
declare module "*/shared/constants.js" {
    export const VEHICLE_CLASSES: string[];
    export const PRICINGS: string[];
    export const TRIP_STATUSES: string[];
    export const DISPATCH_MODES: string[];
    export const ZONE_KINDS: string[];
    export const PAGE_LIMIT_MAX: number;
    export const REPORT_FIXES_MAX: number;
    export const CURRENCY_DECIMALS: Record<string, number>;
    export const CURRENCY_DECIMALS_DEFAULT: number;
}
