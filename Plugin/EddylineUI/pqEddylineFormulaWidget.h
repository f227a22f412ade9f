#ifndef pqEddylineFormulaWidget_h
#define pqEddylineFormulaWidget_h

#include <pqPropertyWidget.h>

#include <QPointer>

class QComboBox;
class QPlainTextEdit;
class pqPipelineFilter;

/// An editor of several lines, with menus of the input's arrays, and of the functions and ready
/// formulas in the property's hints.
class pqEddylineFormulaWidget : public pqPropertyWidget {
  Q_OBJECT

public:
  pqEddylineFormulaWidget(vtkSMProxy* proxy, vtkSMProperty* property, QWidget* parent = nullptr);

private:
  /// A menu that shows its `title`, and calls `use` with the data of the entry that is chosen.
  QComboBox* makeMenu(const QString& name, const QString& title,
                      void (pqEddylineFormulaWidget::*use)(const QString&));
  void listArrays();

  void insertName(const QString& name);
  /// Inserts a call around the selected text, or else with the cursor between the brackets.
  void insertCall(const QString& function);
  void appendFormula(const QString& formula);

  /// A line of a formula that defines _u as the input's velocity.
  QString velocityLine() const;

  QPointer<pqPipelineFilter> Filter;
  QPlainTextEdit* Editor;
  QComboBox* Arrays;
  QStringList ArrayNames; ///< The entries of `Arrays`.
};

#endif
