"""Series of members in time: their order, lags, periods and phases."""
