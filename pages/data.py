"""The Data page: upload a table, and choose its columns. The player has its picture, and the drawing."""

from deepboost.explorer.data.upload_view import show_upload
from deepboost.explorer.viewer import viewer

show_upload(viewer())
