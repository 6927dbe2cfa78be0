package ldtk

import "encoding/json"

// The types here mirror the parts of LDtk's JSON that the reader uses. A
// comment such as "since 1.0" marks a field that some versions lack.

type projectJSON struct {
	JSONVersion         string
	IID                 string // since 1.2
	BgColor             string
	DefaultLevelBgColor string
	DefaultGridSize     float64
	Defs                *defsJSON
	Toc                 []tocJSON   // since 1.2.4
	Worlds              []worldJSON // empty unless the project has several
	WorldLayout         string
	Levels              []levelJSON
	PxWid               float64 // only a level file has one
}

type worldJSON struct {
	Identifier  string
	WorldLayout string
	Levels      []levelJSON
}

type levelJSON struct {
	Identifier      string
	IID             string // since 1.0
	UID             int64
	WorldX, WorldY  float64
	WorldDepth      int32
	PxWid, PxHei    float64
	BgColor         string `json:"__bgColor"`
	BgRelPath       string
	BgMode          string     `json:"bgPos"`
	BgPos           *bgPosJSON `json:"__bgPos"`
	BgPivotX        float64
	BgPivotY        float64
	ExternalRelPath string
	FieldInstances  []fieldJSON
	LayerInstances  []layerJSON // nil if the level has its own file
}

type bgPosJSON struct {
	CropRect  [4]float64
	Scale     [2]float64
	TopLeftPx [2]float64
}

type layerJSON struct {
	Identifier      string   `json:"__identifier"`
	Type            string   `json:"__type"`
	Cols            int32    `json:"__cWid"`
	Rows            int32    `json:"__cHei"`
	GridSize        float64  `json:"__gridSize"`
	Opacity         *float64 `json:"__opacity"`
	OffsetX         float64  `json:"__pxTotalOffsetX"`
	OffsetY         float64  `json:"__pxTotalOffsetY"`
	TilesetUID      *int64   `json:"__tilesetDefUid"` // since 0.6
	LayerDefUID     int64
	Visible         *bool                        // since 0.8
	IntGridCsv      []int32                      // since 0.8
	IntGrid         []struct{ CoordID, V int32 } // before 1.0
	GridTiles       []tileJSON
	AutoLayerTiles  []tileJSON
	EntityInstances []entityJSON
}

type tileJSON struct {
	Px  [2]float64 `json:"px"`
	Src [2]int32   `json:"src"`
	F   uint8      `json:"f"`
	T   *int32     `json:"t"` // since 0.6
	A   *float64   `json:"a"` // since 1.3.1
}

type entityJSON struct {
	Identifier     string `json:"__identifier"`
	IID            string // since 1.0
	DefUID         int64
	Px             []float64
	Pivot          *[2]float64 `json:"__pivot"` // since 0.7
	Width, Height  *float64    // since 0.8
	Tile           *rectJSON   `json:"__tile"`
	FieldInstances []fieldJSON
}

// rectJSON is a part of a tileset's image.
type rectJSON struct {
	TilesetUID int64
	X, Y, W, H int32     // since 1.0
	SrcRect    *[4]int32 // before
}

type fieldJSON struct {
	Identifier string          `json:"__identifier"`
	Type       string          `json:"__type"`
	Value      json.RawMessage `json:"__value"`
	DefUID     int64
}

type refJSON struct{ EntityIID, LevelIID string }

// tocJSON lists every entity of one kind, if its definition asks for that.
type tocJSON struct {
	Identifier    string
	Instances     []refJSON // before 1.5
	InstancesData []struct {
		IIDs   refJSON
		Fields map[string]json.RawMessage
	}
}

type defsJSON struct {
	Layers      []layerDef
	Entities    []entityDef
	Tilesets    []tilesetDef
	LevelFields []fieldDef
}

type layerDef struct {
	Identifier                       string
	UID                              int64
	Type                             string `json:"__type"`
	GridSize                         float64
	PxOffsetX, PxOffsetY             float64
	TilePivotX, TilePivotY           float64
	ParallaxFactorX, ParallaxFactorY float64
	ParallaxScaling                  bool
	TilesetDefUID                    *int64
	AutoTilesetDefUID                *int64 // before 1.0
	IntGridValues                    []struct {
		Value             int32 // since 0.8
		Identifier, Color string
	}
}

type entityDef struct {
	Identifier       string
	UID              int64
	Tags             []string
	Width, Height    float64
	PivotX, PivotY   float64
	TileRenderMode   string
	TileOpacity      *float64
	NineSliceBorders [4]float64 // top, right, bottom, left
	AllowOutOfBounds bool
	FieldDefs        []fieldDef
}

type fieldDef struct {
	Identifier           string
	UID                  int64
	Type                 string          `json:"__type"`
	EditorType           json.RawMessage `json:"type"`
	Min, Max             *float64
	AllowOutOfLevelRef   bool
	AllowedRefs          string
	AllowedRefsEntityUID int64
	AllowedRefTags       []string
}

type tilesetDef struct {
	Identifier                     string
	UID                            int64
	RelPath, EmbedAtlas            string
	PxWid                          int32
	Cols                           int32 `json:"__cWid"` // since 0.9
	TileGridSize, Spacing, Padding int32
	CustomData                     []struct {
		TileID int32
		Data   string
	}
	EnumTags []struct {
		EnumValueID string
		TileIDs     []int32
	}
}
