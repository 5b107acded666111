package compliance

import "math"

// The chart's plotting area, in the units of its viewBox.
const (
	plotLeft, plotWidth  = 56.0, 640.0
	plotBase, plotHeight = 112.0, 102.0
	mostDateLabels       = 8
)

type chart struct {
	Bars         []bar
	Lines, Dates []mark
}

type bar struct {
	X, Y, Width, Height float64
	Title               string
}

type mark struct {
	At    float64
	Label string
}

// plot lays out a bar chart. It returns nil if there is nothing to draw.
func plot(series Series) *chart {
	var most float64
	for _, point := range series.Points {
		most = max(most, float64(point.Value))
	}
	if most == 0 {
		return nil
	}
	c, interval := new(chart), roundInterval(most/4)
	top := math.Ceil(most/interval) * interval
	for value := 0.0; value <= top; value += interval {
		c.Lines = append(c.Lines, mark{tenths(plotBase - plotHeight*value/top), showCount(value)})
	}
	pitch := plotWidth / float64(len(series.Points))
	width, every := min(0.76*pitch, 48), (len(series.Points)+mostDateLabels-1)/mostDateLabels
	for i, point := range series.Points {
		middle, height := plotLeft+pitch*(float64(i)+0.5), plotHeight*float64(point.Value)/top
		if point.Value > 0 {
			height = max(height, 0.8)
			title := point.Label + ": " + showCount(float64(point.Value))
			c.Bars = append(c.Bars, bar{tenths(middle - width/2), tenths(plotBase - height), tenths(width), tenths(height), title})
		}
		if i%every == 0 {
			c.Dates = append(c.Dates, mark{tenths(middle), point.Label})
		}
	}
	return c
}

// roundInterval returns the least of 1, 2, 5, 10, 20 and so on that is at least the given number.
func roundInterval(least float64) float64 {
	for power := 1.0; ; power *= 10 {
		for _, factor := range []float64{1, 2, 5} {
			if factor*power >= least {
				return factor * power
			}
		}
	}
}

func tenths(x float64) float64 { return math.Round(10*x) / 10 }
