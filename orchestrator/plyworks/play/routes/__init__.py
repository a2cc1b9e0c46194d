"""The routes for boards, for Kamisado against the engine, and for SpecDescent's lobby."""

from fastapi import APIRouter

from plyworks.play.routes import duels, lobby, positions, table_reviews
from plyworks.play.routes.context import lifespan

__all__ = ["lifespan", "router"]

router = APIRouter()
router.include_router(positions.router)
router.include_router(duels.router)
router.include_router(lobby.router)
router.include_router(table_reviews.router)
