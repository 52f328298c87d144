package ui

// Icon is the path of a line drawing on a grid of 24 by 24.
type Icon string

const ring = "M3 12a9 9 0 1 0 18 0a9 9 0 1 0-18 0"

// The icons.
const (
	Alert    Icon = "M12 4 2.5 20h19zM12 10v4m0 3v.01"
	Bell     Icon = "M4 17h16l-2-3v-4a6 6 0 0 0-12 0v4zM10 20.5h4"
	Book     Icon = "M5 19V5a2 2 0 0 1 2-2h12v14H7a2 2 0 0 0 0 4h12M9 7h6"
	Clock    Icon = ring + "M12 7v5l3 2"
	Close    Icon = "M6 6l12 12M18 6 6 18"
	Columns  Icon = "M4 4h16v16H4zM9.3 4v16M14.7 4v16"
	Cross    Icon = ring + "M9 9l6 6m0-6-6 6"
	Dash     Icon = ring + "M8 12h8"
	Database Icon = "M4 6a8 3 0 1 0 16 0a8 3 0 1 0-16 0v12a8 3 0 0 0 16 0V6M4 12a8 3 0 0 0 16 0"
	Down     Icon = "M6 9l6 6 6-6"
	Download Icon = "M12 4v11m-5-5 5 5 5-5M4 20h16"
	Flow     Icon = "M3 4h6v6H3zM15 14h6v6h-6zM9 7h6a3 3 0 0 1 3 3v4"
	Folder   Icon = "M3 5h6l2 3h10v11H3z"
	Grid     Icon = "M4 4h6v9H4zM14 4h6v4h-6zM4 17h6v3H4zM14 12h6v8h-6z"
	Info     Icon = ring + "M12 11v5m0-8v.01"
	Key      Icon = "M3 16a4.5 4.5 0 1 0 9 0a4.5 4.5 0 1 0-9 0M11 13l9-9m-3 3 3 3"
	Leave    Icon = "M10 4H4v16h6M9 12h12m-4-4 4 4-4 4"
	Pause    Icon = "M9 5v14M15 5v14"
	Play     Icon = "M7 4.5v15l12-7.5z"
	Plug     Icon = "M9 3v5m6-5v5M6 8h12v3a6 6 0 0 1-12 0zM12 17v4"
	Plus     Icon = "M12 5v14M5 12h14"
	Pulse    Icon = "M3 12h4l3-8 4 16 3-8h4"
	Rack     Icon = "M4 4h16v7H4zM4 13h16v7H4zM8 7.5v.01M8 16.5v.01"
	Refresh  Icon = "M20 12a8 8 0 1 1-2.5-5.8L20 8.5M20 3.5v5h-5"
	Right    Icon = "M9 6l6 6-6 6"
	Search   Icon = "M4 11a7 7 0 1 0 14 0a7 7 0 1 0-14 0M16 16l5 5"
	Shield   Icon = "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM9 12l2 2 4-4"
	Spinner  Icon = "M21 12a9 9 0 1 1-9-9"
	Theme    Icon = ring + "M12 3v18M12 8l4-4M12 13l7-7M12 18l8.5-8.5"
	Tick     Icon = ring + "M8 12.5l3 3 5-6"
	Upload   Icon = "M12 15V4m-4 4 4-4 4 4M5 19h14"
	Up       Icon = "M6 15l6-6 6 6"
)

// Tone is the colour of a state. An icon or a word always says the same.
type Tone string

// The tones.
const (
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
	Busy  Tone = "busy"
	Quiet Tone = "quiet"
)

var toneIcons = map[Tone]Icon{Good: Tick, Warn: Alert, Bad: Cross, Busy: Spinner, Quiet: Info}
