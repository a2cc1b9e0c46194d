"""The numbers that steer the scored search. `plyworks tune` adjusts them."""

from plyworks_engine.referee import Parameter

PARAMETERS = (
    Parameter("Margin", 30, 0, 300, "How far above beta an estimate is trusted without a search"),
    Parameter("MarginPerPly", 50, 5, 200, "And how much further for each ply of depth"),
    Parameter("MostDoubt", 600, 100, 1600, "A move ranked this far below the best is left out"),
    Parameter("DoubtPerPly", 200, 20, 600, "And how much further for each ply of depth"),
    Parameter("Quota", 60, 10, 200, "Tenths of the quiet moves that are tried at any depth"),
    Parameter("QuotaGrowth", 30, 5, 100, "And how many more, times the square of the depth"),
    Parameter("LateReduction", 60, 0, 160, "Reduces a move by its place in the order"),
    Parameter("BehindReduction", 128, 0, 600, "By how far the estimate lies below alpha"),
    Parameter("DoubtReduction", 100, 0, 300, "By how far it is ranked below the best"),
    Parameter("FewDropsDepth", 4, 0, 12, "Up to this depth only likely drops are tried"),
    Parameter(
        "DrawAversion", 0, -200, 1000, "How far below a third of a point three's draw counts"
    ),
)
(
    MARGIN,
    MARGIN_PER_PLY,
    MOST_DOUBT,
    DOUBT_PER_PLY,
    QUOTA,
    QUOTA_GROWTH,
    LATE_REDUCTION,
    BEHIND_REDUCTION,
    DOUBT_REDUCTION,
    FEW_DROPS_DEPTH,
    DRAW_AVERSION,
) = range(len(PARAMETERS))
